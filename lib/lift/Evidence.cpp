// The rules hold for code that reaches tables as its compiler does. Code that
// leans on the ABI leaves evidence, and the rules that it could break are then
// turned off. Evidence counts only in what lives.
//
// Soundness: up to the first step of a run that breaks a rule, the solution is
// true. So the function that takes this step lives, and is searched.

#include "lift/Evidence.h"
#include "abi/swift/Symbols.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace xlto;

static auto findingsOf(const World &Outside) {
  return std::array{
      Outside.ForeignCode.empty(),   Outside.UnknownSwiftCode.empty(),
      Outside.PatchedTables.empty(), Outside.PatchedSwift.empty(),
      Outside.ReadsFields.empty(),   Outside.WalksSections.empty()};
}

/// Swift keeps a short string in two words, so only the first is compared.
static void noteText(const Constant &C, const GlobalValue &Holder,
                     World &Outside) {
  SmallString<8> Word;
  StringRef Text;
  if (const auto *Array = dyn_cast<ConstantDataSequential>(&C)) {
    Text = Array->getRawDataValues();
  } else if (const auto *Number = dyn_cast<ConstantInt>(&C);
             Number && Number->getBitWidth() == 64) {
    Word.resize(sizeof(uint64_t));
    support::endian::write64le(Word.data(), Number->getZExtValue());
    Text = Word;
  }
  if (Text.contains(swift::SectionPrefix))
    note(Outside.WalksSections,
         Holder.getName() + " names one of Swift's sections");
  // A write to this file ignores the protection of pages.
  if (Text.contains("/proc/self/mem"))
    Outside.notePatching(Holder.getName() + " names /proc/self/mem");
}

bool xlto::noteEvidence(Module &M, const WholeProgram &Facts, World &Outside) {
  const Solution &Solved = Facts.Solved;
  TimeTraceScope Timer("xlto find evidence");
  auto Before = findingsOf(Outside);
  for (Function &F : M) {
    if (!Solved.isLive(F))
      continue;
    tables::noteHandiwork(F, Outside);
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands())
        if (auto *C = dyn_cast<ConstantData>(Operand))
          noteText(*C, F, Outside);
  }
  for (GlobalVariable &G : M.globals())
    if (G.hasInitializer() && Solved.isLive(G) &&
        swift::sectionOf(G) == swift::Section::Ordinary)
      forEachField(
          G, [&](int64_t, Constant *Field) { noteText(*Field, G, Outside); });
  if (Outside.HasSwiftRules)
    swift::noteHandiwork(M, *Facts.Swift, Solved, Outside);
  return findingsOf(Outside) != Before;
}

void xlto::rememberReadSlots(const Solution &Solved, World &Outside) {
  for (auto [Offset, Selector] : Solved.tables().ReadByHand)
    if (Solved.liveness().isLive(Selector))
      Outside.SlotsReadByHand.insert(Offset);
}
