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

static bool canBeTarget(const Atom &A, uint64_t At, StringRef Bytes) {
  bool IsClass = A.is("Mn") && (wordAt(Bytes, A.Start) & context::KindMask) ==
                                   context::ClassKind;
  return A.Is != Atom::JumpTable &&
         (At - A.Start < FieldSize || A.isUnknown() || A.is("Mp") ||
          A.is("Mf") || IsClass);
}

void native::forEachHiddenPointer(
    const Object &O, const Atoms &Parts, unsigned Section,
    function_ref<void(const Atom &, int64_t, const Atom &, int64_t)> Visit) {
  StringRef Bytes = O.contentsOf(O.sections()[Section]);
  for (const Atom &A : Parts.of(Section))
    for (uint64_t At = alignTo(A.Start, FieldSize);
         At < std::min<uint64_t>(A.End, Bytes.size()); At += FieldSize) {
      auto Distance = static_cast<int32_t>(wordAt(Bytes, At));
      if (!Distance || isNumber(A, Bytes.slice(A.Start, A.End), At - A.Start))
        continue;
      auto Try = [&](uint64_t To) {
        const Atom &B = *Parts.at(Section, To);
        if (To < Bytes.size() && &B != &A && canBeTarget(B, To, Bytes))
          Visit(A, At - A.Start, B, To - B.Start);
      };
      Try(At + Distance);
      if (std::optional<int64_t> InTable = Parts.offsetInTable(Section, At))
        Try(At - *InTable + Distance);
    }
}
