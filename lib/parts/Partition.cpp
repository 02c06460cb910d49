// Functions keep their order, and are cut into runs of about equal weight. A
// run is halved at the function with the least hash of its name among those
// near the middle, and so on. An edit moves the middle a little, but seldom
// changes that function, so the other parts stay as they were.
//
// Soundness: a reference between two objects means what it does within one,
// except where the assembler or the code generator must see both ends. All such
// things go to the shared part:
//
//  - Data that holds addresses, since it may hold their differences.
//  - Assembly, what it names, and the users of what only it may define.
//  - Whatever has a section of its own, whose order the program can see.
//  - The members of a comdat, an ifunc's resolver, the target of !associated,
//    and the key of a constructor.
//  - A function that uses two names of one thing, which as declarations would
//    be taken to differ.
//  - The users of a local ifunc, as each further symbol has its own address.
//  - A function that code binds early, if data holds it: data binds late.
//  - A function whose labels are used from outside it, and the users.

#include "parts/Partition.h"
#include "image/References.h"
#include "world/World.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;

bool xlto::canSplit(const Module &M) {
  // This applies to each reference in its object, even one that is yet to be
  // made.
  bool ChoosesVersions = false;
  forEachAssemblyWord(
      M, [&](StringRef Word) { ChoosesVersions |= Word == ".symver"; });
  // A summary cannot describe an alias of a number.
  bool HasNumbers = any_of(M.aliases(), [](const GlobalAlias &Alias) {
    return !Alias.getAliaseeObject();
  });
  return !ChoosesVersions && !HasNumbers &&
         M.getTargetTriple().isOSBinFormatELF() &&
         !M.getNamedMetadata(PseudoProbeDescMetadataName);
}

GlobalSet xlto::findNamedInAssembly(const Module &M) {
  GlobalSet Named;
  forEachAssemblyWord(M, [&](StringRef Word) {
    for (const std::string &Name : {Word.str(), ("\1" + Word).str()})
      if (const GlobalValue *G = M.getNamedValue(Name))
        Named.insert(G);
  });
  // A macro can put a name together.
  if (StringRef(M.getModuleInlineAsm()).contains(".macro"))
    for (bool IsForCompiler : {false, true}) {
      SmallVector<GlobalValue *> Used;
      collectUsedGlobalVariables(M, Used, IsForCompiler);
      Named.insert_range(Used);
    }
  return Named;
}

bool xlto::isBoundEarly(const GlobalValue &G, const Module &Whole) {
  return isa<Function>(G) && G.isDSOLocal() && G.canBenefitFromLocalAlias() &&
         Whole.getPICLevel() != PICLevel::NotPIC &&
         Whole.getPIELevel() == PIELevel::Default;
}

bool xlto::isPlainData(const Constant &C) {
  return isa<ConstantData>(C) ||
         (isa<ConstantAggregate>(C) && all_of(C.operands(), [](Value *Field) {
            return isPlainData(*cast<Constant>(Field));
          }));
}

static bool hasAssembly(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->isInlineAsm() &&
           !cast<InlineAsm>(Call->getCalledOperand())->getAsmString().empty();
  });
}

static void pinUsersOfTwoNames(const Module &M, GlobalSet &Pinned) {
  DenseMap<std::pair<const GlobalValue *, const GlobalValue *>,
           const GlobalValue *>
      NameUsed;
  GlobalSet Seen;
  for (const GlobalAlias &Alias : M.aliases()) {
    const GlobalValue *Object = Alias.getAliaseeObject();
    for (const GlobalValue *Name : {Object, cast<GlobalValue>(&Alias)})
      if (Name && Seen.insert(Name).second)
        forEachUser(*Name, [&](const GlobalValue &By) {
          if (isa<Function>(By) &&
              NameUsed.try_emplace({&By, Object}, Name).first->second != Name)
            Pinned.insert_range(std::array{&By, Object});
        });
  }
}

static void pinInseparable(const Module &M, GlobalSet &Pinned) {
  auto Pin = [&](const GlobalValue &G) { Pinned.insert(G.getAliaseeObject()); };
  auto PinValue = [&](const Value *V) {
    if (const auto *G = dyn_cast<GlobalValue>(V->stripInBoundsOffsets()))
      Pin(*G);
  };
  for (const GlobalValue *G : GlobalSet(Pinned)) {
    Pin(*G);
    if (G->isDeclaration())
      forEachUser(*G, Pin);
  }
  for (const GlobalObject &G : M.global_objects()) {
    if (hasOwnSection(G) ||
        (G.hasComdat() && G.getComdat()->getUsers().size() > 1))
      Pin(G);
    if (const MDNode *Link = G.getMetadata(LLVMContext::MD_associated))
      if (auto *Target = dyn_cast_or_null<ValueAsMetadata>(Link->getOperand(0)))
        PinValue(Target->getValue());
  }
  for (const GlobalIFunc &G : M.ifuncs()) {
    PinValue(G.getResolver());
    if (G.hasLocalLinkage())
      forEachUser(G, Pin);
  }
  for (StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (const GlobalVariable *List = M.getNamedGlobal(Name))
      for (const Value *Entry : List->getInitializer()->operand_values())
        PinValue(cast<Constant>(Entry)->getAggregateElement(2));
  for (const Function &F : M) {
    if (hasAssembly(F))
      Pin(F);
    if (isBoundEarly(F, M))
      forEachUser(F, [&](const GlobalValue &By) {
        if (isa<GlobalVariable>(By))
          Pin(F);
      });
    for (const BasicBlock &Block : F)
      if (const BlockAddress *Label = BlockAddress::lookup(&Block))
        forEachUser(*Label, [&](const GlobalValue &By) {
          if (&By != &F) {
            Pin(By);
            Pin(F);
          }
        });
  }
}

namespace {

struct Weighed {
  const Function *F;
  uint64_t Hash;
  /// The instructions of all the functions before it.
  uint64_t Start;
  uint64_t End;
};

class Cutter {
public:
  void cut(ArrayRef<Weighed> Run, uint64_t Count) {
    Count = std::min<uint64_t>(Count, Run.size());
    if (Count > 1) {
      size_t At = choosePivot(Run, Count);
      cut(Run.take_front(At), Count / 2);
      cut(Run.drop_front(At), Count - Count / 2);
    } else if (Count == 1) {
      ++Last;
      for (const Weighed &Each : Run)
        PartOf[Each.F] = Last;
    }
  }

  /// What is missing is in the shared part.
  DenseMap<const GlobalValue *, unsigned> PartOf;
  unsigned Last = SharedPart;

private:
  static size_t choosePivot(ArrayRef<Weighed> Run, uint64_t Count) {
    // A wider choice is more stable, and less even.
    constexpr uint64_t SlackDivisor = 10;
    uint64_t Weight = Run.back().End - Run.front().Start;
    uint64_t Middle = Run.front().Start + Weight * (Count / 2) / Count;
    uint64_t Slack = Weight / SlackDivisor;
    ArrayRef<Weighed> Near = Run.drop_front().drop_while(
        [&](const Weighed &Each) { return Each.End < Middle - Slack; });
    if (Near.empty())
      return 1;
    const Weighed *Best = Near.begin();
    for (const Weighed &Each : Near)
      if (Each.Start <= Middle + Slack && Each.Hash < Best->Hash)
        Best = &Each;
    return Best - Run.begin();
  }
};

} // namespace

std::vector<std::vector<GlobalValue *>>
xlto::partition(Module &M, unsigned Count, GlobalSet Pinned) {
  pinInseparable(M, Pinned);
  pinUsersOfTwoNames(M, Pinned);
  std::vector<Weighed> Free;
  uint64_t Total = 0;
  for (const Function &F : M)
    if (!F.isDeclarationForLinker() && !Pinned.contains(&F)) {
      uint64_t Start = std::exchange(Total, Total + F.getInstructionCount());
      Free.push_back({&F, xxh3_64bits(F.getName()), Start, Total});
    }
  Cutter Cuts;
  Cuts.cut(Free, Count);

  // A string that one part alone uses needs no symbol there.
  for (const GlobalVariable &G : M.globals()) {
    if (!G.hasLocalLinkage() || Pinned.contains(&G) ||
        !isPlainData(*G.getInitializer()))
      continue;
    std::optional<unsigned> Only;
    forEachUser(G, [&](const GlobalValue &By) {
      unsigned Part = Cuts.PartOf.lookup(&By);
      Only = Only.value_or(Part) == Part ? Part : SharedPart;
    });
    Cuts.PartOf[&G] = Only.value_or(SharedPart);
  }

  std::vector<std::vector<GlobalValue *>> Parts(Cuts.Last + 1);
  for (GlobalValue &G : M.global_values())
    if (!G.isDeclarationForLinker())
      Parts[Cuts.PartOf.lookup(G.getAliaseeObject())].push_back(&G);
  return Parts;
}
