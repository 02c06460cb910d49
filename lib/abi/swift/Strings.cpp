#include "abi/swift/Strings.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace xlto;

std::optional<std::string> swift::constantString(Value *First, Value *Second,
                                                 const Target &T) {
  constexpr uint64_t IsSmall = uint64_t{1} << 61;
  constexpr uint64_t IsImmortal = uint64_t{1} << 63;
  constexpr uint64_t CountMask = maskTrailingOnes<uint64_t>(48);
  constexpr int64_t Bias = 32;
  uint64_t Low = 0, High = 0;
  if (!T.HasSwiftRules || !T.isWide() ||
      !First->getType()->isIntegerTy(T.wordBits()) ||
      !match(First, m_ConstantInt(Low)))
    return std::nullopt;
  if (auto *Cast = dyn_cast<Operator>(Second);
      Cast && Cast->getOpcode() == Instruction::IntToPtr)
    Second = Cast->getOperand(0);
  if (match(Second, m_ConstantInt(High)) && High & IsSmall) {
    std::string Bytes(2 * sizeof(uint64_t), 0);
    support::endian::write64le(Bytes.data(), Low);
    support::endian::write64le(Bytes.data() + sizeof(uint64_t), High);
    return Bytes.substr(0, Bytes.back() & 15);
  }
  Value *Biased = nullptr;
  if (!match(Second, m_Or(m_Value(Biased), m_SpecificInt(IsImmortal))))
    return std::nullopt;
  auto *Sum = dyn_cast<Operator>(Biased);
  auto *Distance = Sum && Sum->getNumOperands() == 2
                       ? dyn_cast<ConstantInt>(Sum->getOperand(1))
                       : nullptr;
  Value *Literal = nullptr;
  StringRef Text;
  if (!Distance ||
      Sum->getOpcode() !=
          (Distance->isNegative() ? Instruction::Add : Instruction::Sub) ||
      Distance->getValue().abs() != Bias ||
      !match(Sum->getOperand(0), m_PtrToInt(m_Value(Literal))) ||
      !getConstantStringInfo(Literal, Text))
    return std::nullopt;
  return Text.take_front(Low & CountMask).str();
}
