// swiftc compares the words of two strings at each `==`, and calls the library
// only if they differ. The call's fast path compares them too, so once is
// enough.
//
//   if (a0 == b0 && a1 == b1) goto equal;      goes
//   if (compare(a0, a1, b0, b1)) goto equal;
//
// Soundness: a string equals itself. So where the first test held, the second
// now does, and leads to the same place with the same values. Nothing between
// them has an effect.

#include "passes/swift/Passes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;

static Value *bitsOf(Value *Word, const DataLayout &DL) {
  Value *Bits = nullptr;
  return match(Word, m_CombineOr(m_IntToPtr(m_Value(Bits)),
                                 m_PtrToInt(m_Value(Bits)))) &&
                 DL.getTypeSizeInBits(Bits->getType()) ==
                     DL.getTypeSizeInBits(Word->getType())
             ? Bits
             : Word;
}

static bool comparesWord(Value *Test, CallInst &Compare, unsigned Word) {
  Value *Left = nullptr, *Right = nullptr;
  if (!match(Test,
             m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(Left), m_Value(Right))))
    return false;
  auto Bits = [&](Value *V) { return bitsOf(V, Compare.getDataLayout()); };
  std::pair Given(Bits(Compare.getArgOperand(Word)),
                  Bits(Compare.getArgOperand(2 + Word)));
  return Given == std::pair(Bits(Left), Bits(Right)) ||
         Given == std::pair(Bits(Right), Bits(Left));
}

static bool comparesWords(Value *Test, CallInst &Compare) {
  Value *One = nullptr, *Other = nullptr;
  return match(Test, m_LogicalAnd(m_Value(One), m_Value(Other))) &&
         ((comparesWord(One, Compare, 0) && comparesWord(Other, Compare, 1)) ||
          (comparesWord(One, Compare, 1) && comparesWord(Other, Compare, 0)));
}

void xlto::dropComparisonOfWords(CallInst &Compare) {
  BasicBlock *Block = Compare.getParent();
  BasicBlock *Before = Block->getSinglePredecessor();
  BasicBlock *Equal = nullptr;
  Value *First = nullptr;
  if (!Before ||
      !match(Before->getTerminator(),
             m_Br(m_Value(First), m_BasicBlock(Equal), m_SpecificBB(Block))))
    return;
  auto Holds = m_CombineOr(m_Specific(&Compare),
                           m_Select(m_Specific(&Compare), m_One(), m_Value()));
  if (Block->getSingleSuccessor() != Equal &&
      !match(Block->getTerminator(),
             m_Br(Holds, m_SpecificBB(Equal), m_BasicBlock())))
    return;
  // The next case of a `switch` may share a branch with the last one's call.
  Value *Rest = ConstantInt::getFalse(Block->getContext());
  Value *Words = First;
  if (!comparesWords(First, Compare) &&
      !(match(First, m_LogicalOr(m_Value(Rest), m_Value(Words))) &&
        comparesWords(Words, Compare)))
    return;
  auto HasNoEffect = [&](Instruction &I) {
    return &I == &Compare || isa<BranchInst>(I) ||
           isSafeToSpeculativelyExecute(&I);
  };
  auto Agrees = [&](PHINode &Phi) {
    Value *Early = Phi.getIncomingValueForBlock(Before);
    Value *Late = Phi.getIncomingValueForBlock(Block);
    return Early == Late || (match(Early, m_One()) && match(Late, Holds));
  };
  if (!all_of(*Block, HasNoEffect) || !all_of(Equal->phis(), Agrees))
    return;
  cast<BranchInst>(Before->getTerminator())->setCondition(Rest);
  RecursivelyDeleteTriviallyDeadInstructions(First);
  ConstantFoldTerminator(Before);
}
