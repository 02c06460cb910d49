// The witness tables and vtables of native Swift objects.

#ifndef XLTO_LIFT_NATIVE_SLOTS_H
#define XLTO_LIFT_NATIVE_SLOTS_H

#include "lift/native/Dispatch.h"
#include "lift/native/LiftNative.h"
#include "lift/native/Places.h"
#include "llvm/ADT/MapVector.h"

namespace xlto::native {

class Slots {
public:
  /// A requirement of a protocol, or a method that a class introduces.
  struct Member {
    SlotPattern Pattern;
    NodeId Selector;
    /// If it has one, other libraries call it only through that.
    bool HasThunk = false;
    /// The fact that some conformance needs the default.
    std::optional<NodeId> IsLacked;
  };
  struct Declaration {
    const Unit *In;
    /// Whether other libraries can name it.
    bool IsVisible;
    std::vector<Member> Members;
    /// Where in the descriptor the entry of the first member is.
    int64_t First;
    Place Superclass;
  };

  Slots(const Linked &Link, const std::deque<Unit> &Units, Places &Where,
        LiftedObjects &Out);

  /// Returns whether the relocation fills or names a slot, and has been lifted.
  bool claims(Place Field, const Relocation &R, Place Target);
  /// Whoever has the address of a slot, or of its entry, may call it.
  void noteReference(Place Field, Place Target);
  void noteRead(NodeId User, Place Word);

  Member *memberAt(Place Entry);
  auto declarations() const { return llvm::make_second_range(Declarations); }

private:
  struct Role {
    enum Kind : uint8_t { Slot, Default, Key } Is;
    Member *Of;
  };

  void noteDeclarations(const Unit &U);
  void noteProtocol(Place At, bool IsVisible);
  void noteClass(Place At, bool IsVisible);
  void addTables(const Unit &U);
  void addEntry(const swift::MethodEntry &Entry, Member *Of);
  void addConformance(Place At);
  void addMetadata(Place At);

  Places &Where;
  LiftedObjects &Out;
  CausedGraph &G;
  NodeId AnySlot, AnyDefault;
  llvm::MapVector<const Atom *, Declaration> Declarations;
  llvm::DenseMap<std::pair<const Atom *, int64_t>, Role> Roles;
};

/// Adds the calls that the code of all units makes through those tables.
void addSlotCalls(const Linked &Link, const std::deque<Unit> &Units,
                  Places &Where, Slots &Tables, CausedGraph &G);

} // namespace xlto::native

#endif
