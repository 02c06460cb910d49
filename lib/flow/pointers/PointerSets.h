// Inclusion constraints between sets of pointers, and their least solution.
// This knows nothing of LLVM's instructions.

#ifndef XLTO_FLOW_POINTERS_POINTERSETS_H
#define XLTO_FLOW_POINTERS_POINTERSETS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>
#include <vector>

namespace xlto::flow {

using ObjectId = uint32_t;
using VariableId = uint32_t;

/// The offsets `Start + i * Stride`, for any integer i.
struct Offsets {
  int64_t Start = 0;
  int64_t Stride = 0;

  static Offsets any() { return {0, 1}; }
  /// Gives up on distances that no object has.
  static Offsets of(int64_t Start, int64_t Stride);

  Offsets operator+(Offsets Other) const;
  Offsets operator-() const { return of(-Start, Stride); }
  bool operator==(const Offsets &) const = default;
};

/// `Width` bytes at each of some offsets.
struct Span {
  Offsets At;
  int64_t Width = 0;

  bool overlaps(const Span &Other) const;
  bool operator==(const Span &) const = default;
};

struct Pointer {
  ObjectId Object = 0;
  Offsets At;
};

class PointerSets {
public:
  /// All lost and native memory. A pointer to it may be any pointer that has
  /// been lost.
  static constexpr ObjectId Elsewhere = 0;
  /// Variables that hold no pointer, and a pointer to `Elsewhere`.
  static constexpr VariableId Nothing = 0;
  static constexpr VariableId Anything = 1;
  /// What is put in this variable is lost.
  static constexpr VariableId Sink = 2;
  /// A larger set gives up its pointers.
  static constexpr unsigned MaxPointers = 24;

  PointerSets();

  VariableId addVariable();
  /// Nothing writes to a constant object, so it is known even once it is lost.
  ObjectId addObject(bool IsConstant);
  /// What the object holds from the start. All of it must be given before any
  /// pointer to the object. A guarded field is not lost with its object.
  void addField(ObjectId Holder, Span Where, VariableId Value,
                bool IsGuarded = false);

  void point(VariableId To, Pointer P);
  void copy(VariableId From, VariableId To, Offsets Shift = {});
  void load(VariableId Address, int64_t Width, VariableId To);
  void store(VariableId Address, int64_t Width, VariableId From);
  /// A size of zero is unknown.
  void copyMemory(VariableId Target, VariableId Source, int64_t Size);
  void lose(VariableId V);
  /// `solve` reports each object that `V` may point to, with this token.
  void watch(VariableId V, uint32_t Token);

  /// The callbacks may add anything.
  void solve(llvm::function_ref<void(ObjectId)> Lost,
             llvm::function_ref<void(uint32_t Token, ObjectId)> Reached);

  llvm::ArrayRef<Pointer> pointers(VariableId V) const {
    return Variables[V].Pointers;
  }
  bool isLost(ObjectId Id) const { return Objects[Id].IsLost; }

private:
  struct Rule {
    enum Kind : uint8_t { Copy, Load, Store, CopyOut, CopyIn, Watch } Is;
    /// A variable, the buffer of a memory copy, or a token.
    uint32_t Other;
    /// The shift of a copy, or the width of an access.
    Span How;
  };
  struct Variable {
    llvm::SmallVector<Pointer, 0> Pointers;
    llvm::SmallVector<Rule, 0> Rules;
    bool IsLost = false;
    bool IsSaturated = false;
  };
  /// All that is written to a span, or all that is read from it.
  struct Region {
    Span Where;
    VariableId Value;
    bool IsGuarded = false;
  };
  /// Whatever is written in `Size` bytes at `From` also appears in `Target`.
  struct Mirror {
    Offsets From;
    int64_t Size;
    Pointer Target;
  };
  struct Object {
    std::vector<Region> Fields, Writes, Reads;
    std::vector<Mirror> Mirrors;
    bool IsConstant = false;
    bool IsLost = false;
  };
  struct Reflection {
    Region Source;
    Mirror Through;
  };

  bool isUnknown(ObjectId Id) const {
    return Objects[Id].IsLost && !Objects[Id].IsConstant;
  }
  void addRule(VariableId V, Rule R);
  void apply(Rule R, Pointer P);
  void connect(VariableId From, VariableId To);
  void read(Pointer P, int64_t Width, VariableId To);
  void write(Pointer P, int64_t Width, VariableId From);
  void mirror(ObjectId Source, Mirror M);
  void reflect(const Reflection &R);
  bool isCrowded(ObjectId Id);
  void loseObject(ObjectId Id);
  void release(ObjectId Id);

  std::deque<Variable> Variables;
  std::deque<Object> Objects;
  llvm::DenseSet<std::pair<VariableId, VariableId>> Connected;

  std::deque<std::pair<VariableId, Pointer>> Changes;
  std::vector<ObjectId> Losses;
  std::vector<Reflection> Reflections;
  std::vector<std::pair<uint32_t, ObjectId>> Sightings;
};

} // namespace xlto::flow

#endif
