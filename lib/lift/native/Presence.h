// What a library does merely by being linked.

#ifndef XLTO_LIFT_NATIVE_PRESENCE_H
#define XLTO_LIFT_NATIVE_PRESENCE_H

#include "lift/native/LiftNative.h"
#include "lift/native/Places.h"

namespace xlto::native {

class Presence {
public:
  Presence(const Linked &Link, const std::deque<Unit> &Units, Places &Where,
           LiftedObjects &Out);

  /// Returns whether the relocation is a constructor or part of a dynamic
  /// replacement, and has been lifted.
  bool claims(Place Field, const Relocation &R, Place Target);
  void noteReference(Place Field, Place Target);

  /// The fact that the runtime needs, beyond its search, to find this: a
  /// conformance to `Protocol`, or a type by a name in `Finder`.
  std::optional<NodeId> neededToFind(Place Conformance, Place Protocol) const;
  std::optional<NodeId> neededToFind(Place Type, const Unit &Finder) const;

private:
  void addReplacements(const Unit &U, unsigned Section);
  std::optional<NodeId> useOf(const Unit &U);

  Places &Where;
  LiftedObjects &Out;
  CausedGraph &G;
  NodeId Bridges;
  /// For a library whose constructors serve only itself, that it is used.
  llvm::StringMap<NodeId> Used;
  /// For each field of a replacement, the variable of the replaced function.
  llvm::DenseMap<std::pair<const Atom *, int64_t>, NodeId> Replaced;
};

} // namespace xlto::native

#endif
