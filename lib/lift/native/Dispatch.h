// The slots that a piece of Swift's machine code may call.

#ifndef XLTO_LIFT_NATIVE_DISPATCH_H
#define XLTO_LIFT_NATIVE_DISPATCH_H

#include "object/RegisterFlow.h"
#include <set>

namespace xlto::native {

/// What a call shows of the slot that it goes through.
struct SlotPattern {
  enum Kind : uint8_t { Witness, Method };
  /// A witness table is the argument of this number, is on the stack, or is
  /// anywhere. Where calls have types, it is the number of the type instead.
  static constexpr Register OnStack = MaxRegisters, Anywhere = OnStack + 1;

  /// The offset of a method that fits only those whose own is not fixed.
  static constexpr int64_t Moving = 0;

  Kind Is;
  /// Unset for any.
  std::optional<int64_t> Offset;
  Register PassedIn = Anywhere;

  auto operator<=>(const SlotPattern &) const = default;
};

struct Dispatch {
  std::set<SlotPattern> Calls;
  /// The slots whose contents it may put in a context or a frame, for later.
  std::set<SlotPattern> Saves;
  /// The words that it loads, at some distance from an address that it takes.
  std::vector<std::pair<const Relocation *, int64_t>> ConstantReads;
  bool IsAsync = false;
  /// Whether it calls a function from its context, as a forwarder would.
  bool CallsCaptured = false;
};

/// Without `Flow`, it may call anything. `IsAsCompiled` says that no optimizer
/// but swiftc's has changed the code.
Dispatch findDispatch(const Object &O, const RegisterFlow *Flow,
                      bool IsAsCompiled);

} // namespace xlto::native

#endif
