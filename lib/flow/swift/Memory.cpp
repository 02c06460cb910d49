// Each word of a site holds the union of all that is ever stored in it. This is
// what carries an existential's witness table from where it is made to where it
// is opened, and a generic closure's tables into its body.
//
// Soundness: every write is either seen, or made through a pointer that
// was lost, and that gives up on the site. A pointer is lost as soon as the
// flow loses track of it, which includes storing it. So no word ever holds a
// pointer to a site.
//
// A closure's context may be lost, but each of its words is written once. So
// a word that the allocating function stores directly is known in spite of
// that.

#include "flow/swift/Memory.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace xlto::swift;

/// How many words from `Field` on get their value from `By`.
static int64_t wordsInitializedBy(const User &By, const Value &Field) {
  const auto *Store = dyn_cast<StoreInst>(&By);
  if (!Store || Store->getPointerOperand() != &Field)
    return 0;
  Type *Stored = Store->getValueOperand()->getType();
  return Store->getDataLayout().getTypeStoreSize(Stored).getKnownMinValue() /
         Store->getDataLayout().getPointerSize();
}

void Memory::freeze(Instruction &Context) {
  Site &S = Sites[&Context];
  S.IsFrozen = true;
  for (User *Field : Context.users()) {
    std::optional<int64_t> Offset;
    if (isa<GetElementPtrInst>(Field))
      Offset = Field->getPointerOffsetFrom(&Context, Context.getDataLayout());
    if (!Offset || !isWord(*Offset))
      continue;
    for (User *By : Field->users())
      for (int64_t Index = *Offset / WordSize,
                   End = Index + wordsInitializedBy(*By, *Field);
           Index < std::min(End, MaxWords); ++Index)
        S.Initialized.set(Index);
  }
}

Shapes Memory::read(const Shape &At, Instruction &Reader) {
  Site &S = Sites[At.Site];
  int64_t Index = At.Offset / WordSize;
  if (!isWord(At.Offset) || Index >= S.FirstUnknownWord ||
      (S.IsFrozen && !S.Initialized.test(Index)))
    return Shapes::anything();
  S.Readers.insert(&Reader);
  return Index < static_cast<int64_t>(S.Words.size()) ? S.Words[Index]
                                                      : Shapes();
}

void Memory::join(Site &S, int64_t Index, const Shapes &Word) {
  assert(none_of(Word.members(), std::mem_fn(&Shape::mustBeFollowed)) &&
         "no word holds a pointer to a site");
  if (Index >= S.FirstUnknownWord)
    return;
  if (Index >= static_cast<int64_t>(S.Words.size()))
    S.Words.resize(Index + 1);
  if (S.Words[Index].join(Word))
    Pending.insert_range(S.Readers);
}

void Memory::write(const Shape &At, const Shapes &Word) {
  bool HoldsPointer =
      any_of(Word.members(), [](const Shape &S) { return S.mustBeFollowed(); });
  if (isWord(At.Offset) && !HoldsPointer)
    join(Sites[At.Site], At.Offset / WordSize, Word);
  else
    clobber(At, WordSize);
}

void Memory::clobber(const Shape &At, int64_t Bytes) {
  Site &S = Sites[At.Site];
  int64_t First = std::max<int64_t>(At.Offset, 0) / WordSize;
  if (Bytes < toTheEnd()) {
    for (int64_t Index = First; Index * WordSize < At.Offset + Bytes; ++Index)
      join(S, Index, Shapes::anything());
  } else if (First < S.FirstUnknownWord) {
    S.FirstUnknownWord = First;
    Pending.insert_range(S.Readers);
  }
}

void Memory::lose(Shape At) {
  At.Offset = 0;
  if (!Sites[At.Site].IsFrozen)
    clobber(At, toTheEnd());
}
