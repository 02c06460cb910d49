// The words of stack slots, global variables and closure contexts.

#ifndef XLTO_FLOW_SWIFT_MEMORY_H
#define XLTO_FLOW_SWIFT_MEMORY_H

#include "flow/swift/Shape.h"
#include "llvm/ADT/SetVector.h"
#include <bitset>

namespace xlto::swift {

class Memory {
public:
  /// Words beyond this are not followed, which bounds the work for each site.
  static constexpr int64_t MaxWords = 16;
  int64_t toTheEnd() const { return MaxWords * WordSize; }

  /// A change to a site puts its readers in `Pending`.
  Memory(llvm::SetVector<llvm::Instruction *> &Pending, const Target &T)
      : Pending(Pending), WordSize(T.WordSize) {}

  /// Says that each word of the site is written once, so that whoever gets its
  /// address cannot change the words that are stored where it is allocated.
  void freeze(llvm::Instruction &Context);

  /// Each takes a pointer of the kind `Shape::Memory`.
  Shapes read(const Shape &At, llvm::Instruction &Reader);
  void write(const Shape &At, const Shapes &Word);
  void clobber(const Shape &At, int64_t Bytes);
  /// Gives up on what unknown code could write through the pointer.
  void lose(Shape At);

private:
  struct Site {
    llvm::SmallVector<Shapes, 0> Words;
    llvm::SmallSetVector<llvm::Instruction *, 2> Readers;
    int64_t FirstUnknownWord = MaxWords;
    bool IsFrozen = false;
    std::bitset<MaxWords> Initialized;
  };

  bool isWord(int64_t Offset) const {
    return Offset >= 0 && Offset % WordSize == 0;
  }
  void join(Site &S, int64_t Index, const Shapes &Word);

  llvm::SetVector<llvm::Instruction *> &Pending;
  int64_t WordSize;
  llvm::DenseMap<const llvm::Value *, Site> Sites;
};

} // namespace xlto::swift

#endif
