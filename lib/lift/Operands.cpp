// The search goes back from the name, through phis and to all the callers of a
// helper, until it meets constants.
//
//   func find(_ name: String) -> Pointer? { dlsym(nil, name) }
//   find("getrandom")      the only caller, so dlsym finds a function of libc
//
// Soundness: a symbol that the bitcode does not define lies in native code,
// which the World has judged already, as it has a library that is in the link.
// The names whose mere use has an effect are left to the rule for any name.

#include "lift/Operands.h"
#include "abi/Libc.h"
#include "abi/swift/Layout.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Strings.h"
#include "abi/swift/Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace xlto;

/// The call that made the array of a string's bytes, if only `Reader` sees it.
static CallInst *bytesBehind(Value *Pointer, const CallBase &Reader) {
  auto *Element = dyn_cast<GetElementPtrInst>(Pointer);
  auto *Array = dyn_cast_or_null<CallInst>(
      Element ? Element->getPointerOperand() : nullptr);
  if (!Array || libraryCalleeOf(*Array) != swift::symbol::StringBytes ||
      Element->getPointerOffsetFrom(Array, Array->getDataLayout()) !=
          Target::of(*Array->getModule())
              .bytes(swift::layout::FirstArrayElement))
    return nullptr;
  auto OnlyReleases = [&](User *By) {
    auto *Call = dyn_cast<CallInst>(By);
    return By == Element ||
           (Call && libraryCalleeOf(*Call) == swift::symbol::Release);
  };
  return all_of(Array->users(), OnlyReleases) && Element->hasOneUse() &&
                 Element->user_back() == &Reader
             ? Array
             : nullptr;
}

namespace {

/// Finds out whether every name that a call may be given fits.
class Names {
public:
  Names(const CallBase &Reader, const World &Outside,
        function_ref<bool(StringRef)> Fits)
      : Reader(Reader), Outside(Outside), Fits(Fits) {}

  /// Null counts as the empty name.
  bool allFit(Value *Pointer) {
    StringRef Text;
    if (!Fuel--)
      return false;
    if (isa<ConstantPointerNull>(Pointer) ||
        getConstantStringInfo(Pointer, Text))
      return Fits(Text);
    if (CallInst *Array = bytesBehind(Pointer, Reader))
      return allFit(Array->getArgOperand(0), Array->getArgOperand(1));
    if (auto *Parameter = dyn_cast<Argument>(Pointer))
      return allCalls(*Parameter->getParent(), [&](CallBase &Call) {
        return allFit(Call.getArgOperand(Parameter->getArgNo()));
      });
    auto *Step = dyn_cast<Operator>(Pointer);
    if (!Step || !is_contained<unsigned, unsigned>(
                     {Instruction::PHI, Instruction::Select,
                      Instruction::IntToPtr, Instruction::PtrToInt},
                     Step->getOpcode()))
      return false;
    return all_of(drop_begin(Step->operands(), isa<SelectInst>(Step)),
                  [&](Value *Each) { return allFit(Each); });
  }

private:
  /// The same for the two words of a Swift string.
  bool allFit(Value *First, Value *Second) {
    if (std::optional<std::string> Text = swift::constantString(
            First, Second, Target::of(*Reader.getModule())))
      return Fits(StringRef(*Text).split('\0').first);
    auto *One = dyn_cast<Argument>(First), *Other = dyn_cast<Argument>(Second);
    return One && Other && Fuel-- &&
           allCalls(*One->getParent(), [&](CallBase &Call) {
             return allFit(Call.getArgOperand(One->getArgNo()),
                           Call.getArgOperand(Other->getArgNo()));
           });
  }

  bool allCalls(Function &F, function_ref<bool(CallBase &)> Holds) const {
    if (Outside.exposes(F, /*WithLookups=*/true) ||
        F.hasAddressTaken(nullptr, false, false, /*IngoreLLVMUsed=*/true))
      return false;
    return all_of(F.users(), [&](User *By) {
      return !isa<CallBase>(By) || Holds(cast<CallBase>(*By));
    });
  }

  const CallBase &Reader;
  const World &Outside;
  function_ref<bool(StringRef)> Fits;
  /// It ends cycles too.
  unsigned Fuel = 512;
};

} // namespace

bool xlto::findsNothingNew(const Use &Mention, const World &Outside) {
  const auto *Call = dyn_cast<CallBase>(Mention.getUser());
  if (!Call || !Call->isCallee(&Mention) || Call->arg_size() < 2)
    return false;
  auto IsLinked = [&](StringRef Library) {
    return Library.empty() || Outside.KnownLibraries.contains(Library);
  };
  auto IsPlain = [&](StringRef Symbol) {
    const GlobalValue *Own = Call->getModule()->getNamedValue(Symbol);
    return (!Own || Own->isDeclaration()) && !swift::isMangled(Symbol) &&
           !swift::isNamedLikeRuntime(Symbol) &&
           !swift::hasHiddenEffects(Symbol) && !changesProtection(Symbol);
  };
  StringRef Name = libraryCalleeOf(*Call);
  if (Name == "dlopen")
    return Names(*Call, Outside, IsLinked).allFit(Call->getArgOperand(0));
  return swift::hasTrait(swift::Trait::FindsSymbols, Name) &&
         Names(*Call, Outside, IsPlain).allFit(Call->getArgOperand(1));
}
