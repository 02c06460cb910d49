// wasm-ld folds nothing. So among equal functions of one of the runtime's
// objects, each reference goes to the first, and lld collects the others. That
// may make their callers equal, so it is repeated.
//
//   Int32.hash:  call a       a: local.get 0 ...      both witnesses now
//   UInt32.hash: call b       b: local.get 0 ...      lead to Int32.hash
//
// Soundness: two functions with one type, the same bytes and the same
// relocations do the same, and need the same. An address changes only if
// nothing compares it. Both are definitions that nothing can replace.

#include "abi/swift/Symbols.h"
#include "object/wasm/View.h"
#include "passes/remove/Passes.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// A relocated number is padded to this length.
static constexpr size_t PaddedSize = 5;

static std::string describe(const Object &O, unsigned Index) {
  const wasm::WasmFunction &F = O.wasm()->functionIn(Index);
  std::string Text = O.contentsOf(O.sections()[Index]).str();
  auto Add = [&](uint64_t Number) {
    Text.append(reinterpret_cast<const char *>(&Number), sizeof Number);
  };
  for (const Relocation &R : O.relocationsOf(Index))
    std::fill_n(&Text[R.r_offset],
                std::min<size_t>(PaddedSize, Text.size() - R.r_offset), 0);
  for (const Relocation &R : O.relocationsOf(Index))
    for_each(ArrayRef<uint64_t>{R.r_offset, R.r_info, uint64_t(R.r_addend)},
             Add);
  for (const wasm::WasmLocalDecl &Each : F.Locals)
    for_each(ArrayRef<uint64_t>{Each.Type, Each.Count}, Add);
  for_each(ArrayRef<uint64_t>{F.SigIndex, F.Body.size(), F.Locals.size()}, Add);
  return Text;
}

static bool hasSignificantAddress(StringRef Function) {
  return swift::isMangled(Function) ? swift::mayIdentifyKeyPath(Function)
                                    : !swift::isBuiltinWitness(Function);
}

/// Returns whether it redirected anything.
static bool foldOnce(const Object &O, std::vector<unsigned> &Candidates) {
  StringMap<unsigned> First;
  std::vector<unsigned> Twins(O.symbols().size());
  erase_if(Candidates, [&](unsigned Number) {
    auto [Entry, IsNew] =
        First.try_emplace(describe(O, O.sectionOf(Number)), Number);
    Twins[Number] = IsNew ? 0 : Entry->second;
    return !IsNew;
  });
  bool HasChanged = false;
  for (unsigned Index : seq(O.sections().size()))
    for (const Relocation &R : O.relocationsOf(Index))
      if (unsigned Twin = Twins[symbolOf(R)];
          Twin && (WasmView::isCall(R) || !hasSignificantAddress(O.nameOf(
                                              O.symbols()[symbolOf(R)])))) {
        const_cast<Relocation &>(R).setSymbol(Twin, /*IsMips64EL=*/false);
        HasChanged = true;
      }
  return HasChanged;
}

void xlto::foldWasmFunctions(const Linked &Link, Rewrites &Log) {
  constexpr unsigned MaxRounds = 8;
  auto CanFold = [](const LinkedObject &File) {
    return File.Elf.wasm() && File.IsRuntime && File.IsPatchable;
  };
  if (!Link.CallsAnySlot.empty() || none_of(Link.Objects, CanFold) ||
      !Log.allow("fold the runtime's functions"))
    return;
  DenseMap<StringRef, unsigned> NumDefinitions;
  for (const LinkedObject &File : Link.Objects)
    for (const Symbol &S : File.Elf.symbols())
      if (S.isDefined() && S.getBinding() != ELF::STB_LOCAL)
        ++NumDefinitions[File.Elf.nameOf(S)];

  for (const LinkedObject &File : make_filter_range(Link.Objects, CanFold)) {
    const Object &O = File.Elf;
    std::vector<unsigned> Candidates;
    for (auto [Number, S] : enumerate(O.symbols()))
      if (S.getType() == ELF::STT_FUNC && O.sectionOf(Number) &&
          !Link.Roots.contains(O.nameOf(S)) &&
          (S.getBinding() == ELF::STB_LOCAL
               ? !(O.sections()[O.sectionOf(Number)].sh_flags & ELF::SHF_GROUP)
               : NumDefinitions.lookup(O.nameOf(S)) == 1))
        Candidates.push_back(Number);
    for (unsigned Round = 0; Round < MaxRounds; ++Round)
      if (!foldOnce(O, Candidates))
        break;
  }
}
