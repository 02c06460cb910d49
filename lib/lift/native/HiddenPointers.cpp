// A word counts unless the ABI says that it is a number, or it leads to nothing
// that can be pointed at. That is the start of an atom, a member of a class or
// protocol, metadata, and anything that has no symbol. A number that is taken
// for a pointer only keeps something alive.

#include "lift/native/HiddenPointers.h"
#include "abi/swift/Layout.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;
using namespace xlto::swift::layout;

static bool isNumberInType(StringRef Bytes, int64_t Field) {
  uint32_t Flags = wordAt(Bytes, 0);
  bool IsClass = (Flags & context::KindMask) == context::ClassKind;
  int64_t Trailer = IsClass ? type::ClassTrailer : type::ValueTrailer;
  if (Field < Trailer)
    return Field == 0 || (Field >= type::NumValueFields &&
                          !(IsClass && Field == type::Superclass) &&
                          !(Flags & type::HasResilientSuperclass));
  int64_t NumParameters =
      wordAt(Bytes, Trailer + generics::NumParameters) & UINT16_MAX;
  return Flags & context::IsGeneric &&
         Field >= Trailer + generics::NumParameters &&
         Field < Trailer + generics::Parameters + NumParameters;
}

static bool isNumber(const Atom &A, StringRef Bytes, int64_t Field) {
  if (A.is("Mn"))
    return isNumberInType(Bytes, Field);
  if (A.is("Mp"))
    return Field == 0 || Field == protocol::NumSignatureRequirements ||
           Field == protocol::NumRequirements;
  if (A.is("Mc"))
    return Field == conformance::Flags;
  // These point to names and code, or by absolute address.
  return A.is("MD") || A.is("Tu") || A.is("Mf") || A.is("WV") ||
         A.Is == Atom::ContextMetadata || A.Is == Atom::JumpTable;
}

void native::forEachHiddenPointer(
    const Object &O, const Atoms &Parts, unsigned Section,
    function_ref<void(const Atom &, int64_t, const Atom &, int64_t)> Visit) {
  StringRef Bytes = O.contentsOf(O.sections()[Section]);
  for (const Atom &A : Parts.of(Section))
    for (uint64_t At = alignTo(A.Start, FieldSize); At < A.End;
         At += FieldSize) {
      auto Distance = static_cast<int32_t>(wordAt(Bytes, At));
      uint64_t To = At + Distance;
      if (!Distance || To >= Bytes.size() ||
          isNumber(A, Bytes.slice(A.Start, A.End), At - A.Start))
        continue;
      const Atom &B = *Parts.at(Section, To);
      int64_t Offset = To - B.Start;
      if (&B != &A && B.Is != Atom::JumpTable &&
          (Offset < FieldSize || B.isUnknown() || B.is("Mp") || B.is("Mf") ||
           (B.is("Mn") && (wordAt(Bytes, B.Start) & context::KindMask) ==
                              context::ClassKind)))
        Visit(A, At - A.Start, B, Offset);
    }
}
