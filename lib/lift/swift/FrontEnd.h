// What Swift's ABI adds to the plain references of a graph.

#ifndef XLTO_LIFT_SWIFT_FRONTEND_H
#define XLTO_LIFT_SWIFT_FRONTEND_H

#include "lift/swift/Reflection.h"
#include "lift/swift/Selectors.h"

namespace xlto::swift {

class FrontEnd {
public:
  /// `Out` must have a node for each global already.
  FrontEnd(llvm::Module &M, const World &Outside, const Program &P,
           const Flow *Values, Lifted &Out);

  /// Whether a rule covers this field, so that it is no plain reference.
  bool claims(llvm::GlobalVariable &G, int64_t Offset) const {
    return P.methodIn({&G, Offset}) ||
           Out.OptionalFields.contains({&G, Offset});
  }
  void noteReference(NodeId User, Address Target);

  void addRules();

private:
  NodeId node(const llvm::GlobalValue *G) const { return Out.NodeOf.at(G); }

  void addSlots();
  NodeId tableOf(const Method &Each, const MethodSlot &Slot);
  void addCalls(llvm::Function &F);
  void addRecord(const Record &R);
  void addSpelledNames();
  void addEffect(llvm::GlobalValue &Declared, NodeId Fact);
  void addLookups();

  llvm::Module &M;
  const World &Outside;
  const Program &P;
  const Flow *Values;
  Lifted &Out;
  Selectors Selector;
  NodeId UnknownCode;
  NodeId SymbolLookup;
  NodeId TypeLookup;
  NodeId SectionWalk;
  NodeId AnyUse;
  NodeId BundleLoader;
  Exposure Types;
  Allocation Objects;
  ReflectionFacts Reflection;
  llvm::DenseMap<const llvm::GlobalValue *, NodeId> InstanceWitnesses;
};

} // namespace xlto::swift

#endif
