// Which functions may run during a call, through the runtime as well.

#ifndef XLTO_QUERY_CALLS_H
#define XLTO_QUERY_CALLS_H

#include "image/LibraryImage.h"
#include "lift/Lift.h"

namespace xlto::swift {

/// Whether live code uses a Swift library other than libswiftCore.
bool usesLibraryBeyondCore(const llvm::Module &M, const Solution &Solved,
                           const LibraryImage *Core);

/// Whether the runtime may call unknown code on each retain, allocation or
/// throw.
bool mayHookRuntime(const llvm::Module &M, const Solution &Solved);

/// A graph of the live functions and of groups of them. It is complete only if
/// no unknown Swift code may run.
class Calls {
public:
  using Node = unsigned;
  /// What the release of an object may run.
  static constexpr Node Deinits = 0;
  /// What native code may call.
  static constexpr Node Callbacks = 1;
  /// Native code that checks accesses: key paths, and libraries such as
  /// Foundation.
  static constexpr Node CheckingCode = 2;

  Calls(llvm::Module &M, const Program &P, const Solution &Solved,
        const LibraryImage *Core);

  size_t size() const { return Callees.size(); }
  llvm::ArrayRef<llvm::Function *> functions() const { return Functions; }
  Node nodeOf(const llvm::Function &F) const { return NodeOf.at(&F); }
  llvm::ArrayRef<Node> calleesOf(Node Caller) const { return Callees[Caller]; }
  /// The functions that a signal may run, between any two instructions.
  llvm::ArrayRef<Node> signalHandlers() const { return Handlers; }
  /// Nothing if the call runs none of the program's code.
  std::optional<Node> targetOf(const llvm::CallBase &Call) const;

private:
  /// The methods whose calls may have any signature.
  static constexpr Node OfAnySignature = 3;

  Node addNode();
  void addSlot(const Method &Of, Node Target);
  void findHandlers(const llvm::CallBase &Install);
  void addAddressTaken(llvm::Function &F);
  std::optional<Node> resolve(const llvm::CallBase &Call);
  std::optional<Node> nodeOfCallee(const llvm::Function &F) const;
  Node groupOf(const Method &Called);
  Node groupOf(llvm::StringRef Signature);

  const Solution &Solved;
  const LibraryImage *Core;
  /// Runs once, with nothing in progress.
  const llvm::GlobalValue *Entry = nullptr;
  std::vector<llvm::Function *> Functions;
  std::vector<Node> Handlers;
  bool HasUnknownHandler = false;
  std::vector<llvm::SmallVector<Node, 4>> Callees;
  llvm::DenseMap<const llvm::Function *, Node> NodeOf;
  llvm::DenseMap<const llvm::CallBase *, Node> Targets;
  llvm::DenseMap<const llvm::Value *, const ResolvedLoad *> Resolved;
  llvm::DenseMap<const Method *, Node> MethodGroups;
  llvm::StringMap<Node> SignatureGroups;
  llvm::DenseMap<const Method *, llvm::SmallVector<Node, 2>> GroupsOfMethod;
};

/// A call to `swift_beginAccess`.
struct Access {
  llvm::CallInst *Begin;
  /// Whether it stays registered until a call to `swift_endAccess`.
  bool IsTracked;
  bool CanFail = true;
  bool CanFailOthers = true;
};

std::vector<Access> findAccesses(const Calls &Graph);

} // namespace xlto::swift

#endif
