// What a value of Swift code may point to, as far as dispatch cares.

#ifndef XLTO_FLOW_SWIFT_SHAPE_H
#define XLTO_FLOW_SWIFT_SHAPE_H

#include "abi/swift/Program.h"

namespace xlto::swift {

/// Nothing lives in the first page; Swift keeps it for empty enum cases.
inline constexpr int64_t LeastAddress = 4096;

class Shapes;

struct Shape {
  enum Kind : uint8_t {
    Instance,
    Metadata,
    WitnessTable,
    /// The cache of a mangled name, from which the runtime makes metadata.
    Name,
    /// Metadata of a type that is not the program's, or the cache of its name.
    Foreign,
    /// The buffer of an array of objects or existentials, or the empty buffer.
    Array,
    /// The metadata of such a buffer, or the cache of its name.
    ArrayType,
    /// A stack slot, a global variable or a closure's context.
    Memory,
    /// A Swift function, as in a closure.
    Code,
    /// Null, or another number too small to be an address.
    Number,
  };

  Kind Is;
  /// For a class: whether its subclasses are ruled out.
  bool IsExact = false;
  /// How far the value points past the thing's own address.
  int64_t Offset = 0;
  /// For an instance, metadata, a name, or an array of objects.
  const Nominal *Type = nullptr;
  /// For a witness table, or an array of existentials: the descriptor, which
  /// may lie outside the module.
  const llvm::GlobalValue *Proto = nullptr;
  /// For an array: the size of an element. Offsets wrap around to the first.
  int64_t Stride = 0;
  /// For memory: what allocates it. For code: the function.
  llvm::Value *Site = nullptr;

  /// Whether its facts hold only while the flow sees all its uses.
  bool mustBeFollowed() const { return Is == Memory || Is == Code; }

  /// Adds `Bytes`, and any multiple of `Step`.
  Shapes movedBy(int64_t Bytes, int64_t Step, const Target &T) const;

  /// Whether every value of the other shape has this one too.
  bool covers(const Shape &Other) const;
};

/// A set of shapes. The empty set is a value that is never computed.
class Shapes {
public:
  /// A larger set becomes "anything", which bounds the work for each value.
  static constexpr unsigned Limit = 24;

  Shapes() = default;
  Shapes(Shape Only) : Members{Only} {}
  static Shapes anything() {
    Shapes All;
    All.Anything = true;
    return All;
  }

  bool isAnything() const { return Anything; }
  llvm::ArrayRef<Shape> members() const { return Members; }

  /// Returns whether the set grew.
  bool join(const Shapes &Other);

  /// The union of what `Map` makes of each member.
  Shapes map(llvm::function_ref<Shapes(Shape)> Map) const;

private:
  bool Anything = false;
  llvm::SmallVector<Shape, 1> Members;
};

} // namespace xlto::swift

#endif
