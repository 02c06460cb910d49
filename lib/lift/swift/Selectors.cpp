#include "lift/swift/Selectors.h"
#include "abi/swift/Convention.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Selectors::Selectors(const Program &P, Lifted &Out) : Out(Out) {
  for (const Method &M : P.methods()) {
    GlobalValue &Owner = M.Class ? *M.Class->Descriptor : *M.Proto->Descriptor;
    Out.SelectorOf[&M] =
        Out.G.add(NodeKind::Selector,
                  qualifiedName(Owner) + "." +
                      (M.IsDestructor ? Twine("deinit") : Twine(M.Index)));
    if (M.IsDestructor)
      continue;
    (M.Offset ? AtOffset[*M.Offset] : AtUnknownOffset)
        .push_back(Candidates.size());
    Candidate &C = Candidates.emplace_back();
    C.Which = &M;
    for (const MethodSlot &Slot : M.Slots) {
      Signature Shape(*Slot.Body);
      if (!is_contained(C.Signatures, Shape.text()))
        C.Signatures.emplace_back(Shape.text());
    }
  }
}

bool Selectors::matches(const MethodPattern &Pattern, const Candidate &C) {
  const Method &M = *C.Which;
  if (Pattern.IsWitness != (M.Proto != nullptr) ||
      (Pattern.Proto && Pattern.Proto != M.Proto))
    return false;
  return Pattern.Signature.empty() || M.HasUnknownSignature ||
         is_contained(C.Signatures, Pattern.Signature);
}

static std::string nameOf(const MethodPattern &Pattern) {
  std::string Name = Pattern.IsWitness ? "any witness" : "any method";
  // Private protocols can share a source name, but not a symbol.
  if (Pattern.Proto)
    Name += (" of " + Pattern.Proto->Descriptor->getName()).str();
  if (Pattern.Offset)
    Name += " at +" + std::to_string(*Pattern.Offset);
  if (!Pattern.Signature.empty())
    Name += " like " + Pattern.Signature;
  return Name;
}

NodeId Selectors::of(const MethodPattern &Pattern) {
  std::string Name = nameOf(Pattern);
  if (std::optional<NodeId> Known = Out.G.findSelector(Name))
    return *Known;
  NodeId Id = Out.G.add(NodeKind::Selector, Name);
  auto CallMatches = [&](auto &&Indices) {
    for (size_t Index : Indices)
      if (matches(Pattern, Candidates[Index]))
        Out.G.addUse(Id, of(*Candidates[Index].Which));
  };
  if (Pattern.Offset) {
    CallMatches(AtOffset[*Pattern.Offset]);
    CallMatches(AtUnknownOffset);
  } else {
    CallMatches(seq(Candidates.size()));
  }
  return Id;
}
