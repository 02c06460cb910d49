// Andersen's analysis, by byte offset, for a program that is not all in view.
//
// A variable holds at most one pointer for each object. Two offsets into the
// same object join to the arithmetic progression through both, so that
// `table[i].open` stays apart from `table[i].close`, and a loop that steps a
// pointer settles at once. Memory is a region for each span that is written and
// each that is read, and values flow between regions that overlap. A copy of
// memory mirrors the regions of its source, through a buffer of its own.
//
//   struct Ops { Fn open, close; } table[2] = {{f, g}, {h, k}};
//   Ops *p = &table[i];    p = {table + 0, in steps of one element}
//   p->open();             reads the regions that hold f and h, and no other
//   keep(p);               native code: table is lost, and so are all four
//
// Soundness: an object is lost when a pointer to it goes where it is no longer
// followed. All that it holds then is lost too, and it becomes a part of
// `Elsewhere`: a load from there yields `Elsewhere`, and what is stored there
// is lost. So each pointer that a variable can hold is either in its set, or
// is lost, with `Elsewhere` in the set. The idea is from Krogstie and
// others, "PIP: Making Andersen's Points-to Analysis Sound and Practical for
// Incomplete C Programs".
//
// Cost: a set that grows too large, or an object with too many regions,
// escapes. A pointer's stride only shrinks to a divisor. So each rule is
// applied a bounded number of times.

#include "flow/pointers/PointerSets.h"
#include <numeric>

using namespace llvm;
using namespace xlto::flow;

static constexpr size_t MaxRegions = 512;

Offsets Offsets::of(int64_t Start, int64_t Stride) {
  constexpr int64_t Far = int64_t{1} << 40;
  if (Start < -Far || Start > Far || Stride < -Far || Stride > Far)
    return any();
  Stride = std::abs(Stride);
  return {Stride ? (Start % Stride + Stride) % Stride : Start, Stride};
}

Offsets Offsets::operator+(Offsets Other) const {
  return of(Start + Other.Start, std::gcd(Stride, Other.Stride));
}

static Offsets join(Offsets A, Offsets B) {
  return Offsets::of(A.Start,
                     std::gcd(std::gcd(A.Stride, B.Stride), A.Start - B.Start));
}

bool Span::overlaps(const Span &Other) const {
  Offsets Gap = Other.At + -At;
  if (!Gap.Stride)
    return Gap.Start < Width && -Gap.Start < Other.Width;
  return Gap.Start < Width || Gap.Stride - Gap.Start < Other.Width;
}

PointerSets::PointerSets() : Variables(3), Objects(1) {
  Objects[Elsewhere].IsLost = true;
  Variables[Anything].Pointers.push_back({Elsewhere});
  Variables[Sink].IsLost = Variables[Sink].IsSaturated = true;
}

VariableId PointerSets::addVariable() {
  Variables.emplace_back();
  return Variables.size() - 1;
}

ObjectId PointerSets::addObject(bool IsConstant) {
  Objects.emplace_back().IsConstant = IsConstant;
  return Objects.size() - 1;
}

void PointerSets::addField(ObjectId Holder, Span Where, VariableId Value,
                           bool IsGuarded) {
  if (Value != Nothing)
    Objects[Holder].Fields.push_back({Where, Value, IsGuarded});
}

void PointerSets::point(VariableId To, Pointer P) {
  Variable &V = Variables[To];
  if (V.IsLost)
    loseObject(P.Object);
  if (V.IsSaturated || isUnknown(P.Object))
    P = {Elsewhere};

  auto *Known =
      find_if(V.Pointers, [&](Pointer Old) { return Old.Object == P.Object; });
  if (Known != V.Pointers.end()) {
    P.At = join(Known->At, P.At);
    if (std::exchange(Known->At, P.At) != P.At)
      Changes.emplace_back(To, P);
    return;
  }
  if (V.Pointers.size() == MaxPointers) {
    auto IsUnknown = [&](Pointer Old) { return isUnknown(Old.Object); };
    if (count_if(V.Pointers, IsUnknown) < 2) {
      lose(To);
      V.IsSaturated = true;
      V.Pointers.clear();
    }
    erase_if(V.Pointers, IsUnknown);
    point(To, {Elsewhere});
    point(To, P);
    return;
  }
  V.Pointers.push_back(P);
  Changes.emplace_back(To, P);
}

void PointerSets::addRule(VariableId V, Rule R) {
  if (V != Nothing && V != Anything)
    Variables[V].Rules.push_back(R);
  for (Pointer P : to_vector<4>(Variables[V].Pointers))
    apply(R, P);
}

void PointerSets::copy(VariableId From, VariableId To, Offsets Shift) {
  addRule(From, {Rule::Copy, To, {Shift}});
}

void PointerSets::load(VariableId Address, int64_t Width, VariableId To) {
  addRule(Address, {Rule::Load, To, {{}, Width}});
}

void PointerSets::store(VariableId Address, int64_t Width, VariableId From) {
  if (From != Nothing)
    addRule(Address, {Rule::Store, From, {{}, Width}});
}

void PointerSets::copyMemory(VariableId Target, VariableId Source,
                             int64_t Size) {
  ObjectId Buffer = addObject(/*IsConstant=*/false);
  addRule(Target, {Rule::CopyIn, Buffer, {{}, Size}});
  addRule(Source, {Rule::CopyOut, Buffer, {{}, Size}});
}

void PointerSets::watch(VariableId V, uint32_t Token) {
  addRule(V, {Rule::Watch, Token});
}

void PointerSets::lose(VariableId V) {
  if (!std::exchange(Variables[V].IsLost, true))
    for (Pointer P : Variables[V].Pointers)
      loseObject(P.Object);
}

void PointerSets::apply(Rule R, Pointer P) {
  switch (R.Is) {
  case Rule::Copy:
    return point(R.Other, {P.Object, P.At + R.How.At});
  case Rule::Load:
    return read(P, R.How.Width, R.Other);
  case Rule::Store:
    return write(P, R.How.Width, R.Other);
  case Rule::CopyOut:
    return mirror(P.Object, {P.At, R.How.Width, {R.Other}});
  case Rule::CopyIn:
    return mirror(R.Other, {{}, R.How.Width, P});
  case Rule::Watch:
    Sightings.emplace_back(R.Other, P.Object);
    return;
  }
}

void PointerSets::connect(VariableId From, VariableId To) {
  if (Connected.insert({From, To}).second)
    copy(From, To);
}

bool PointerSets::isCrowded(ObjectId Id) {
  const Object &O = Objects[Id];
  if (O.Reads.size() + O.Writes.size() + O.Mirrors.size() < MaxRegions)
    return false;
  loseObject(Id);
  return true;
}

void PointerSets::read(Pointer P, int64_t Width, VariableId To) {
  Object &O = Objects[P.Object];
  if (isUnknown(P.Object))
    return point(To, {Elsewhere});
  Span Where{P.At, Width};
  for (const Region &Known : O.Reads)
    if (Known.Where == Where)
      return connect(Known.Value, To);
  if (!O.IsConstant && isCrowded(P.Object))
    return point(To, {Elsewhere});

  VariableId Value = addVariable();
  O.Reads.push_back({Where, Value});
  for (const Region &Written : concat<const Region>(O.Fields, O.Writes))
    if (Written.Where.overlaps(Where))
      copy(Written.Value, Value);
  connect(Value, To);
}

void PointerSets::write(Pointer P, int64_t Width, VariableId From) {
  Object &O = Objects[P.Object];
  if (O.IsConstant)
    return;
  if (O.IsLost)
    return lose(From);
  Span Where{P.At, Width};
  for (const Region &Known : O.Writes)
    if (Known.Where == Where)
      return connect(From, Known.Value);
  if (isCrowded(P.Object))
    return lose(From);

  Region New{Where, addVariable()};
  O.Writes.push_back(New);
  for (const Region &Read : O.Reads)
    if (Read.Where.overlaps(Where))
      copy(New.Value, Read.Value);
  for (const Mirror &M : O.Mirrors)
    Reflections.push_back({New, M});
  connect(From, New.Value);
}

void PointerSets::mirror(ObjectId Source, Mirror M) {
  Object &O = Objects[Source];
  if (isUnknown(Source) || (!O.IsConstant && isCrowded(Source))) {
    if (M.Size)
      return write(M.Target, M.Size, Anything);
    return write({M.Target.Object, Offsets::any()}, 1, Anything);
  }
  if (!O.IsConstant)
    O.Mirrors.push_back(M);
  for (const Region &Written : concat<const Region>(O.Fields, O.Writes))
    Reflections.push_back({Written, M});
}

void PointerSets::reflect(const Reflection &R) {
  const auto &[Source, M] = R;
  int64_t Width = Source.Where.Width;
  Offsets Within = Source.Where.At + -M.From;
  auto Put = [&](Offsets At) {
    write({M.Target.Object, M.Target.At + At}, Width, Source.Value);
  };
  if (!Within.Stride) {
    if (Within.Start > -Width && (!M.Size || Within.Start < M.Size))
      Put(Within);
    return;
  }
  // The copy of one element of an array is no array.
  constexpr int64_t MaxElements = 4;
  if (!M.Size || M.Size + Width > MaxElements * Within.Stride)
    return Put(Within);
  for (int64_t At = Within.Start - MaxElements * Within.Stride; At < M.Size;
       At += Within.Stride)
    if (At > -Width)
      Put({At});
}

void PointerSets::loseObject(ObjectId Id) {
  if (!std::exchange(Objects[Id].IsLost, true))
    Losses.push_back(Id);
}

void PointerSets::release(ObjectId Id) {
  Object &O = Objects[Id];
  for (const Region &Written : concat<const Region>(O.Fields, O.Writes))
    if (!Written.IsGuarded)
      lose(Written.Value);
  if (O.IsConstant)
    return;
  for (const Region &Read : O.Reads)
    point(Read.Value, {Elsewhere});
  for (const Mirror &M : O.Mirrors)
    mirror(Elsewhere, M);
}

void PointerSets::solve(function_ref<void(ObjectId)> Lost,
                        function_ref<void(uint32_t, ObjectId)> Reached) {
  auto Pop = [](auto &Pending) {
    auto Last = Pending.back();
    Pending.pop_back();
    return Last;
  };
  // Losses come first, as they spare work on all the rest.
  while (true) {
    if (!Losses.empty()) {
      ObjectId Id = Pop(Losses);
      release(Id);
      Lost(Id);
    } else if (!Sightings.empty()) {
      auto [Token, Id] = Pop(Sightings);
      Reached(Token, Id);
    } else if (!Reflections.empty()) {
      reflect(Pop(Reflections));
    } else if (!Changes.empty()) {
      auto [V, P] = Changes.front();
      Changes.pop_front();
      // Applying a rule may add more, which have seen the pointer already.
      for (size_t At = 0, End = Variables[V].Rules.size(); At < End; ++At)
        apply(Variables[V].Rules[At], P);
    } else {
      return;
    }
  }
}
