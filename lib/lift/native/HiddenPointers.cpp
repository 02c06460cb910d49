// The assembler works out a relative pointer within one section itself, and
// leaves no relocation to show for it.
//
// A word counts unless the ABI says that it is a number, or it leads to nothing
// that can be pointed at. That is the start of an atom, a member of a class or
// protocol, metadata, and anything that has no symbol. A number that is taken
// for a pointer only keeps something alive.

#include "abi/swift/Descriptors.h"
#include "abi/swift/Symbols.h"
#include "lift/native/Places.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
namespace suffix = swift::suffix;

static bool canBeTarget(Place At, Places &Where) {
  const Atom &A = *At.Of;
  if (A.Is == Atom::JumpTable)
    return false;
  if (At.Offset < FieldSize || A.isUnknown() ||
      A.is(suffix::ProtocolDescriptor) || A.is(suffix::FullMetadata))
    return true;
  auto Type = A.is(suffix::TypeDescriptor)
                  ? swift::decodeContext(Where.addressOf({At.In, &A}))
                  : std::nullopt;
  return Type && Type->Is == Type->Class;
}

void native::forEachHiddenPointer(const Unit &U, unsigned Section,
                                  Places &Where,
                                  function_ref<void(Place, Place)> Visit) {
  StringRef Bytes = U.O.contentsOf(U.O.sections()[Section]);
  for (const Atom &A : make_filter_range(
           U.Contents.of(Section), std::not_fn(&Atom::hasNoNearPointers))) {
    swift::DescriptorWords Words;
    if (A.isDescriptor())
      Words = wordsOf(U.O, A);
    for (uint64_t At = alignTo(A.Start, FieldSize);
         At < std::min<uint64_t>(A.End, Bytes.size()); At += FieldSize) {
      Place Field{&U, &A, static_cast<int64_t>(At - A.Start)};
      auto Distance = static_cast<int32_t>(wordAt(Bytes, At));
      if (size_t Word = Field.Offset / FieldSize;
          !Distance ||
          (Word < Words.All.size() && Words.All[Word] == Words.Number))
        continue;
      auto Try = [&](uint64_t To) {
        const Atom &B = *U.Contents.at(Section, To);
        Place Target{&U, &B, static_cast<int64_t>(To - B.Start)};
        if (To < Bytes.size() && &B != &A && canBeTarget(Target, Where))
          Visit(Field, Target);
      };
      Try(At + Distance);
      if (std::optional<int64_t> InTable =
              U.Contents.offsetInTable(Section, At))
        Try(At - *InTable + Distance);
    }
  }
}
