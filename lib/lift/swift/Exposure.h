// Which types the runtime may be asked about, and which protocols for.

#ifndef XLTO_LIFT_SWIFT_EXPOSURE_H
#define XLTO_LIFT_SWIFT_EXPOSURE_H

#include "abi/swift/MangledName.h"
#include "lift/Lift.h"
#include "lift/swift/TypeUses.h"

namespace xlto::swift {

class Exposure {
public:
  /// `Everything` is a fact that exposes every type and protocol that lives.
  Exposure(llvm::Module &M, const Program &P, Lifted &Out, NodeId Everything);

  /// The fact that the type's metadata reaches code which may inspect it.
  NodeId inspected(const Nominal &Type) const { return Inspected.at(&Type); }
  /// The fact that conformances to this protocol descriptor are searched for.
  NodeId asked(llvm::StringRef Protocol);

  /// Adds the conditions under which the runtime needs the record.
  void addConformanceRecord(const Conformance &C, NodeId Record);

private:
  /// The types and protocols that a global stands for.
  struct Subjects {
    llvm::SmallVector<const Nominal *, 2> Types;
    llvm::SmallVector<NodeId, 1> Protocols;
    Requirements Needs;
    bool IsArrayStorage = false;
  };

  NodeId node(const llvm::GlobalValue *G) const { return Out.NodeOf.at(G); }
  const Subjects *subjectsOf(Address Target);
  std::optional<Subjects> findSubjects(llvm::GlobalValue &G);
  void addDescriptor(llvm::GlobalValue &Descriptor, Subjects &To);

  void scanCode(llvm::Function &F);
  void scanData(llvm::GlobalVariable &G);
  bool isStructural(Address Field, const Subjects &Named) const;
  bool isFieldOrWitness(Address Field) const;
  void expose(NodeId User, const Subjects &Named);
  void passOnToAssociatedTypes(const Conformance &C);

  const Program &P;
  Lifted &Out;
  NodeId Everything;
  TypeUses Uses;
  llvm::DenseMap<const Nominal *, NodeId> Inspected;
  llvm::DenseMap<const Nominal *, NodeId> AskedAnything;
  llvm::DenseMap<std::pair<const Nominal *, llvm::StringRef>,
                 const Conformance *>
      ConformanceOf;
  llvm::StringMap<NodeId> Asked;
  std::deque<Subjects> Storage;
  llvm::DenseMap<const llvm::GlobalValue *, const Subjects *> SubjectsOf;
  llvm::DenseSet<std::pair<NodeId, NodeId>> Added;
};

} // namespace xlto::swift

#endif
