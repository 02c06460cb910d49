// What a value in the program is known to be.

#ifndef XLTO_ABI_SWIFT_MODEL_KNOWN_H
#define XLTO_ABI_SWIFT_MODEL_KNOWN_H

#include "abi/swift/model/ValueLayout.h"

namespace xlto::swift {

struct ContextWords;

struct Known {
  enum Kind : uint8_t {
    Nothing,
    Number,
    /// An address in a global, such as a function or a descriptor.
    Global,
    Metadata,
    Table,
    /// The value witness table of `Type`, and the function in slot `Value`.
    ValueWitnesses,
    ValueWitness,
    /// An object whose class is exactly `Type`.
    Object,
    /// The context of a closure.
    Context,
    /// Words that `self` holds when a function is entered, and maybe no longer.
    CheckedWords,
  };

  Kind Is = Nothing;
  const ConcreteType *Type = nullptr;
  const WitnessTable *Witnesses = nullptr;
  const ContextWords *Words = nullptr;
  Address At;
  uint64_t Value = 0;

  static Known number(uint64_t Value) { return {.Is = Number, .Value = Value}; }
  static Known global(Address At) {
    return {.Is = At ? Global : Nothing, .At = At};
  }
  static Known of(const ConcreteType *Type, Kind Is = Metadata) {
    return Type && Type->IsExact ? Known{Is, Type} : Known{};
  }
  static Known of(const WitnessTable *Witnesses) {
    return {.Is = Witnesses ? Table : Nothing, .Witnesses = Witnesses};
  }

  explicit operator bool() const { return Is != Nothing; }
  const ConcreteType *metadata() const {
    return Is == Metadata ? Type : nullptr;
  }
  llvm::Function *function() const {
    return llvm::dyn_cast_or_null<llvm::Function>(At.start());
  }
  auto operator<=>(const Known &) const = default;
};

/// The known words of a context, by offset.
struct ContextWords {
  std::map<int64_t, Known> At;
  auto operator<=>(const ContextWords &) const = default;
};

/// What the runtime holds in these bytes of metadata, of a table or of an
/// object's header, once it has finished making them.
Known readRuntimeData(const Known &Base, int64_t Offset, int64_t Bytes,
                      TypeModel &Model, ValueLayouts &Layouts);

} // namespace xlto::swift

#endif
