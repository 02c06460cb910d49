// Merging tells equal local names apart with one counter, so a new string in
// one file turns every later `.str.40` into `.str.41`, and no part would be
// found in the cache. Here such a symbol is named after the first symbol with a
// name of its own that reaches it, and its place among those reached from
// there.

#include "parts/Split.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace xlto;

/// From `f.12.specialized.345` to `f.specialized`.
static std::string withoutNumbers(StringRef Name) {
  SmallVector<StringRef> Words;
  for (StringRef Word : split(Name, '.'))
    if (Words.empty() || Word.empty() || !all_of(Word, isDigit))
      Words.push_back(Word);
  return join(Words, ".");
}

static bool isUnstable(const GlobalValue &G) {
  StringRef Name = G.getName();
  // Profiles refer to the numbers of -funique-internal-linkage-names.
  return G.hasLocalLinkage() && !G.hasComdat() && !Name.contains(".__uniq.") &&
         (G.hasPrivateLinkage() || Name.empty() ||
          withoutNumbers(Name) != Name);
}

namespace {

class Namer {
public:
  explicit Namer(GlobalSet Unstable) : Unstable(std::move(Unstable)) {}

  void nameFrom(GlobalValue &Root) {
    Hash = xxh3_64bits(Root.getName());
    Pending.push_back(&Root);
    reach(Root);
    while (!Pending.empty()) {
      Constant &C = *Pending.pop_back_val();
      reachOperands(C);
      if (auto *F = dyn_cast<Function>(&C))
        for (Instruction &I : instructions(F))
          reachOperands(I);
    }
  }

  GlobalSet Unstable;
  FormerNames Former;

private:
  void reachOperands(User &U) {
    for (Value *Operand : U.operand_values()) {
      if (auto *G = dyn_cast_or_null<GlobalValue>(Operand)) {
        if (reach(*G))
          Pending.push_back(G);
      } else if (auto *C = dyn_cast_or_null<Constant>(Operand);
                 C && !isa<ConstantData>(C) && Seen.insert(C).second) {
        Pending.push_back(C);
      }
    }
  }

  bool reach(GlobalValue &G) {
    if (!Unstable.erase(&G))
      return false;
    std::string Old = G.getName().str();
    // In a global symbol, `@` starts a version.
    bool KeepsStem =
        !G.hasPrivateLinkage() && G.hasName() && !StringRef(Old).contains('@');
    G.setName((KeepsStem ? withoutNumbers(Old) : "xlto") + "." +
              utostr(Hash++));
    Former[G.getName()] = std::move(Old);
    return true;
  }

  uint64_t Hash = 0;
  SmallVector<Constant *> Pending;
  DenseSet<const Constant *> Seen;
};

} // namespace

FormerNames xlto::giveStableNames(Module &M, const GlobalSet &Fixed) {
  GlobalSet Unstable;
  std::vector<GlobalValue *> Roots;
  std::vector<GlobalValue *> Lists;
  for (GlobalValue &G : M.global_values())
    if (isUnstable(G) && !Fixed.contains(&G))
      Unstable.insert(&G);
    else if (!G.isDeclaration())
      (G.hasAppendingLinkage() ? Lists : Roots).push_back(&G);

  Namer Names(std::move(Unstable));
  // Lists such as llvm.used change with most edits, so they come last.
  for (GlobalValue *Root : concat<GlobalValue *>(Roots, Lists))
    Names.nameFrom(*Root);
  for (GlobalValue &G : M.global_values())
    if (Names.Unstable.contains(&G))
      Names.nameFrom(G);

  // These are numbered in the same way, and mean nothing.
  for (StructType *Type : M.getIdentifiedStructTypes())
    Type->setName("");
  return std::move(Names.Former);
}
