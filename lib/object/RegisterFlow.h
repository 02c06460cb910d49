// Where the words in the registers of a piece of machine code come from.

#ifndef XLTO_OBJECT_REGISTERFLOW_H
#define XLTO_OBJECT_REGISTERFLOW_H

#include "object/Listing.h"
#include "llvm/Support/Allocator.h"

namespace xlto::native {

/// Where a word came into being. Copies and spills make no new one.
using OriginId = uint32_t;
/// Sorted. The word has one of them. `Many` comes first, and alone.
using Origins = llvm::ArrayRef<OriginId>;

struct Origin {
  enum Kind : uint8_t {
    /// More than are listed, and so any.
    Many,
    /// Not a pointer that was loaded as a word: a number, or part of a vector.
    Computed,
    /// A number of several bytes from memory, such as the offset of a field.
    Read,
    /// It may be any distance from the others, as it was changed in the frame.
    Changed,
    /// What a call has left in a register, or has written to the frame.
    Left,
    /// What the caller passed in the register `In`.
    Argument,
    /// The word at `Offset` in the frame, if another function wrote it. `Base`
    /// is what this one may have put there.
    Local,
    /// An address in the stack, and a word from an unknown place in it.
    StackAddress,
    Stacked,
    /// These two have an address: `Base` and `Offset`, or else `Symbol`.
    Sum,
    Load,
    /// Of a call, perhaps to `Symbol`.
    Result,
  };
  Kind Is = Computed;
  Register In = NoRegister;
  Origins Base, Index;
  uint8_t Scale = 1;
  int64_t Offset = 0;
  const Relocation *Symbol = nullptr;
  /// Whether it may be written to memory outside the frame's spill slots, and
  /// whether that may be as an argument.
  bool IsStored = false, IsPassedOnStack = false;
  /// Whether it may come back from a vector register, as a `Computed` word.
  bool IsVectorized = false;
  /// Of a `Load` of more than a word, which only `Computed` words come from.
  uint8_t WideBytes = 0;
};

/// Gives each set of origins a number. The empty one is zero.
class OriginSets {
public:
  using Id = uint32_t;
  static constexpr OriginId Many = 0;

  OriginSets() { intern({}); }
  Origins operator[](Id Set) const { return All[Set]; }
  Id intern(llvm::ArrayRef<OriginId> Members);
  Id unite(Id A, Id B);

private:
  llvm::BumpPtrAllocator Storage;
  std::vector<Origins> All;
  llvm::DenseMap<Origins, Id> Ids;
  llvm::DenseMap<std::pair<Id, Id>, Id> Unions;
};

/// A call, or a jump that may be one.
struct Transfer {
  /// Empty if it is direct.
  Origins Target;
  const Relocation *Symbol = nullptr;
  /// All that may be one, in order.
  llvm::SmallVector<Origins, 8> Arguments;
  /// Unset if it has no register of its own.
  std::optional<Origins> Self;
  /// Set if a call must fit its function's type. Equal types have equal
  /// numbers, below `MaxRegisters`.
  std::optional<uint8_t> Type;
};

class RegisterFlow {
public:
  using CalleeTest = llvm::function_ref<bool(llvm::StringRef)>;
  /// Null if the code is too large. `IsConventional` says whether a function
  /// is sure to keep no more registers than the usual convention does.
  static std::unique_ptr<RegisterFlow>
  of(const Listing &Code, const Roles &Role, CalleeTest IsConventional);

  /// The same for WebAssembly's locals and stack. Null also if the function has
  /// an instruction that is not known.
  static std::unique_ptr<RegisterFlow> ofWasm(const Object &O,
                                              unsigned Section);

  const Origin &operator[](OriginId Id) const { return All[Id]; }
  llvm::ArrayRef<Origin> origins() const { return All; }
  llvm::ArrayRef<Transfer> transfers() const { return Transfers; }
  /// Whether it reads or writes memory through what the caller passed here.
  bool dereferences(Register Argument) const {
    return Argument != NoRegister && Dereferenced[Argument];
  }

private:
  friend class FlowBuilder;
  friend class WasmFlowBuilder;

  std::vector<Origin> All;
  std::vector<Transfer> Transfers;
  Registers Dereferenced;
  OriginSets Sets;
};

} // namespace xlto::native

#endif
