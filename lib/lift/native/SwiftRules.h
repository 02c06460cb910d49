// What the Swift runtime finds in native objects with no reference, and which
// references it never follows.

#ifndef XLTO_LIFT_NATIVE_SWIFTRULES_H
#define XLTO_LIFT_NATIVE_SWIFTRULES_H

#include "abi/swift/Descriptors.h"
#include "lift/native/LiftNative.h"
#include "lift/native/Presence.h"
#include "lift/native/Slots.h"

namespace xlto::native {

class SwiftRules {
public:
  /// Each atom must have its node, and each symbol its place.
  SwiftRules(const Linked &Link, const std::deque<Unit> &Units, Places &Where,
             LiftedObjects &Out);

  /// Any use of a protocol's descriptor from outside may ask for it.
  void addRoot(NodeId Node, const Cause &Why);
  void refer(NodeId User, Place Target);
  void referFrom(Place Field, Place Target);
  /// Returns whether the relocation is no plain reference, and has been lifted.
  bool claims(Place Field, const Relocation &R, Place Target);

  void addRecord(Place Record, const Relocation &Keeper);
  void addNames(const Unit &U, unsigned Section);
  void addLiteralLookups(const Unit &U);

private:
  swift::ContextDescriptor contextOf(Place Inside);
  /// Each is nothing unless it is certain.
  std::pair<Place, Place> typeAndProtocolOf(Place Conformance);
  std::optional<NodeId> askedIfUsed(NodeId Protocol) const;
  std::optional<NodeId> askedBy(Place Target);
  bool addPrespecialization(Place Field, const Relocation &R, Place Target);
  llvm::ArrayRef<Place> descriptorsNamed(llvm::StringRef Identifier);

  Places &Where;
  Slots Tables;
  Presence Libraries;
  LiftedObjects &Out;
  CausedGraph &G;
  NodeId Lookup;
  llvm::DenseMap<NodeId, NodeId> AskedFor;
  /// Those that are not yet in `ByIdentifier`.
  std::vector<Place> Descriptors;
  llvm::StringMap<std::vector<Place>> ByIdentifier;
};

} // namespace xlto::native

#endif
