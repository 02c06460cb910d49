// The input is an ELF object. It is split, lifted and solved. One of odd length
// counts as a part of the runtime.

#include "fuzz/Fuzz.h"
#include "lift/native/LiftNative.h"
#include "link/Rewriter.h"
#include "solve/Liveness.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

void xlto::fuzz(StringRef Input) {
  retainSections(Input, Retained::Named);
  std::optional<Object> Whole = Object::read(Input);
  if (!Whole)
    return;
  bool IsRuntime = Input.size() % 2;
  std::optional<std::string> Bytes = rewriteObject(*Whole, IsRuntime);
  std::optional<Object> Split = Bytes ? Object::read(*Bytes) : Whole;
  require(Split.has_value(), "a rewritten object can be read");

  Linked Link;
  Link.Objects.push_back({.Name = "input",
                          .Elf = std::move(*Split),
                          .IsPatchable = true,
                          .IsRuntime = IsRuntime,
                          .Exported = Cause::Exported});
  LiftedObjects Lifted = liftNative(Link, /*NamesEverySymbol=*/true);
  Liveness Live(Lifted.G);
}
