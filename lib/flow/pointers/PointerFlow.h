// Where the pointers of a module go: which functions a call can reach, and
// which tables a load can read.

#ifndef XLTO_FLOW_POINTERS_POINTERFLOW_H
#define XLTO_FLOW_POINTERS_POINTERFLOW_H

#include "abi/DispatchTable.h"
#include "flow/pointers/PointerSets.h"

namespace xlto::flow {

struct Pointees {
  /// The functions and global variables, each with the offsets into it.
  llvm::SmallVector<std::pair<llvm::GlobalObject *, Offsets>, 2> Globals;
  /// Whether it may also be any pointer that is lost.
  bool IsOpen = false;
  /// Whether it may also point to the stack, the heap or a plain constant.
  bool HasOthers = false;
};

class PointerFlow {
public:
  using Predicate = llvm::function_ref<bool(const llvm::GlobalValue &)>;

  /// Follows all code that the roots can reach, except what is known not to be
  /// live. The slots of `Tables` are not lost with them.
  PointerFlow(llvm::Module &M, llvm::ArrayRef<DispatchTable> Tables,
              Predicate IsRoot, Predicate IsLive);

  /// Whether code may get at `G` in a way that is not followed.
  bool isLost(const llvm::GlobalValue &G) const;
  /// If not, `F` never runs.
  bool reaches(const llvm::Function &F) const { return Results.contains(&F); }
  /// Whether a volatile load may yield `F`.
  bool isVolatile(const llvm::Function &F) const {
    return Volatile.contains(&F);
  }
  /// `V` must be an operand in a function that is reached.
  Pointees pointees(const llvm::Value &V) const;

private:
  class Builder;

  PointerSets Sets;
  llvm::DenseMap<const llvm::Value *, VariableId> Variables;
  llvm::DenseMap<const llvm::Function *, VariableId> Results;
  llvm::DenseMap<const llvm::GlobalValue *, ObjectId> Objects;
  llvm::DenseMap<ObjectId, llvm::GlobalObject *> Globals;
  llvm::DenseSet<const llvm::GlobalObject *> Volatile;
};

} // namespace xlto::flow

#endif
