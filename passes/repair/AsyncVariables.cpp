// After an `await`, a function's variables live in its async context. swiftc
// locates them by the value that the context's register had on entry, which a
// Swift debugger knows even for a suspended frame. LLVM 22 aborts on such a
// location in two places:
//
// - The inliner carries it over to a value that is no argument.
// - LiveDebugValues follows a #dbg_value into another register, whose entry
//   value is something else, or onto the stack, which has none.
//
// So the optimizer sees only plain locations, and the code generator gets entry
// values only in #dbg_declare, which bypasses LiveDebugValues.

#include "passes/repair/Repairs.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

/// Marks a function that had entry values. Unlike an attribute, it does not
/// keep equal functions from being folded.
static constexpr StringLiteral HadEntryValues = "xlto.entry_values";

void xlto::dropEntryValues(Function &F) {
  if (!F.getSubprogram())
    return;
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      const DIExpression *Old = Record.getExpression();
      if (!Old || Old->getNumElements() < 2 ||
          Old->getElement(0) != dwarf::DW_OP_LLVM_entry_value)
        continue;
      Record.setExpression(
          DIExpression::get(F.getContext(), Old->getElements().drop_front(2)));
      F.setMetadata(HadEntryValues, MDNode::get(F.getContext(), {}));
    }
}

/// If the record says that its variable is in memory reached from `Context`,
/// the expression that computes its address from the entry value.
static DIExpression *addressOnEntry(const DbgVariableRecord &Record,
                                    const Argument &Context) {
  const DIExpression *Old = Record.getExpression();
  if (Record.isDbgAssign() || Record.hasArgList() ||
      Record.getVariableLocationOp(0) != &Context || Old->isImplicit())
    return nullptr;
  SmallVector<DIExpression::ExprOperand> Steps(Old->expr_ops());
  if (!Record.isDbgDeclare()) {
    size_t End = Steps.size() - Old->isFragment();
    if (End == 0 || Steps[End - 1].getOp() != dwarf::DW_OP_deref)
      return nullptr;
    Steps.erase(&Steps[End - 1]);
  }
  SmallVector<uint64_t> Elements{dwarf::DW_OP_LLVM_entry_value, 1};
  for (const DIExpression::ExprOperand &Step : Steps)
    Step.appendToVector(Elements);
  return DIExpression::get(Context.getContext(), Elements);
}

/// A declaration holds for the whole function. So a variable that moves, or is
/// consumed, keeps its plain locations.
static void declareIfFixed(ArrayRef<DbgVariableRecord *> Records,
                           Argument &Context) {
  SmallSetVector<DIExpression *, 4> Addresses;
  for (const DbgVariableRecord *Record : Records)
    if (DIExpression *Address = addressOnEntry(*Record, Context))
      Addresses.insert(Address);
  auto Agrees = [&](const DbgVariableRecord *Record) {
    const DIExpression *Own = addressOnEntry(*Record, Context);
    return (Own || Record->isKillLocation()) &&
           all_of(Addresses, [&](const DIExpression *Address) {
             return Address == Own ||
                    !Address->fragmentsOverlap(Record->getExpression());
           });
  };
  if (Addresses.empty() || !all_of(Records, Agrees))
    return;
  DbgVariableRecord &First = *Records.front();
  for (DIExpression *Address : Addresses)
    DbgVariableRecord::createDVRDeclare(&Context, First.getVariable(), Address,
                                        First.getDebugLoc(), First);
  for (DbgVariableRecord *Record : Records)
    Record->eraseFromParent();
}

void xlto::restoreEntryValues(Function &F) {
  if (!F.hasMetadata(HadEntryValues))
    return;
  F.setMetadata(HadEntryValues, nullptr);
  // The code generator finds no register for an unused argument.
  Argument *Context = find_if(F.args(), [](const Argument &Each) {
    return Each.hasAttribute(Attribute::SwiftAsync) && !Each.use_empty();
  });
  if (Context == F.arg_end())
    return;
  MapVector<DebugVariable, SmallVector<DbgVariableRecord *, 2>> Variables;
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      Variables[DebugVariableAggregate(&Record)].push_back(&Record);
  for (auto &[Variable, Records] : Variables)
    declareIfFixed(Records, *Context);
}
