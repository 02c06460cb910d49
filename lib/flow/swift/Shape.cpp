#include "flow/swift/Shape.h"

using namespace llvm;
using namespace xlto::swift;

Shapes Shape::movedBy(int64_t Bytes, int64_t Step, const Target &T) const {
  if (Is == Number)
    return Step || std::abs(Bytes) >= LeastAddress ? Shapes::anything() : *this;
  Shape Moved = *this;
  Moved.Offset += Bytes;
  if (Is != Array)
    return Step ? Shapes::anything() : Moved;
  if (Stride && Step % Stride)
    return Shapes::anything();
  if (int64_t First = T.bytes(layout::FirstArrayElement); Moved.Offset >= First)
    Moved.Offset = First + (Stride ? (Moved.Offset - First) % Stride : 0);
  return Moved;
}

bool Shape::covers(const Shape &Other) const {
  if (Is != Other.Is || Offset != Other.Offset || Proto != Other.Proto ||
      Site != Other.Site)
    return false;
  if (Type == Other.Type)
    return !IsExact || Other.IsExact;
  return !IsExact && Type && Other.Type && Other.Type->isSubclassOf(*Type);
}

bool Shapes::join(const Shapes &Other) {
  if (Anything)
    return false;
  bool Grew = false;
  for (const Shape &New : Other.Members) {
    if (any_of(Members, [&](const Shape &Old) { return Old.covers(New); }))
      continue;
    erase_if(Members, [&](const Shape &Old) { return New.covers(Old); });
    Members.push_back(New);
    Grew = true;
  }
  if (!Other.Anything && Members.size() <= Limit)
    return Grew;
  *this = anything();
  return true;
}

Shapes Shapes::map(function_ref<Shapes(Shape)> Map) const {
  Shapes Result;
  Result.Anything = Anything;
  for (const Shape &Each : Members)
    Result.join(Map(Each));
  return Result;
}
