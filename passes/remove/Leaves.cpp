// A third of a Swift program's functions are thunks and accessors of a few
// instructions. Each would have a frame, and an unwind entry larger than
// itself.
//
//   push %rbp; mov %rsp,%rbp; pop %rbp; jmp f     becomes     jmp f
//
// Soundness: such a function makes no call but a last jump, so it is never
// below the top of a stack. With no trap and no loop, only a signal finds it on
// top. Debuggers and profilers take code with no entry to have no frame.

#include "abi/swift/Symbols.h"
#include "object/Listing.h"
#include "passes/common/Copyable.h"
#include "passes/remove/Passes.h"
#include "query/Heat.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

static constexpr unsigned MaxInstructions = 48, MaxBytes = 4 * MaxInstructions;

void xlto::dropLeafFrames(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (canChange(F) && isSwiftCode(F) &&
        F.getCallingConv() != CallingConv::SwiftTail &&
        F.getFnAttribute("frame-pointer").getValueAsString() == "all" &&
        F.getInstructionCount() <= MaxInstructions && !hasLoop(F) &&
        none_of(instructions(F), IsaPred<UnreachableInst>) &&
        Log.allow("let " + F.getName() + " do without a frame"))
      F.addFnAttr("frame-pointer", "non-leaf");
}

/// An entry has its length, its parent, its function, that one's size, and the
/// length of what handles exceptions. Zeros after that say nothing.
static bool saysNothing(StringRef Entries, uint64_t Field) {
  constexpr uint64_t Header = 2 * FieldSize;
  uint64_t Length = Field < Header ? 0 : wordAt(Entries, Field - Header);
  return Length > Header + FieldSize && wordAt(Entries, Field - FieldSize) &&
         Field - FieldSize + Length <= Entries.size() &&
         Entries.slice(Field + Header, Field - FieldSize + Length)
             .ltrim('\0')
             .empty();
}

static bool runsStraightThrough(const Object &O, unsigned Index) {
  StringRef Code = O.contentsOf(O.sections()[Index]);
  // A jump to another function may read as one to itself.
  auto IsRelocated = [&](uint64_t At) {
    return any_of(O.relocationsOf(Index),
                  [&](const Relocation &R) { return R.r_offset == At; });
  };
  for (uint64_t At = 0; At < Code.size();) {
    std::optional<Decoded> I = O.machine().decode(Code, At);
    if (!I || I->IsCall || I->IsTrap ||
        (I->IsBranch && I->Target && *I->Target <= At && !IsRelocated(At)))
      return false;
    At += I->Size;
  }
  return true;
}

void xlto::dropLeafUnwindEntries(StringRef Bytes, Rewrites &Log) {
  std::optional<Object> O = Object::read(Bytes);
  if (!O || O->wasm() || !Log.allow("drop the unwind entries of leaves"))
    return;
  std::vector<bool> IsLeaf(O->sections().size());
  for (auto [Index, S] : enumerate(O->symbols())) {
    StringRef Code = O->contentsOf(O->sections()[O->sectionOf(Index)]);
    if (S.getType() == ELF::STT_FUNC && S.st_size == Code.size() &&
        Code.size() <= MaxBytes &&
        (swift::isMangled(O->nameOf(S)) || swift::isHelper(O->nameOf(S)) ||
         O->nameOf(S).starts_with("xlto.") ||
         O->nameOf(S).starts_with(OutlinedPrefix)))
      IsLeaf[O->sectionOf(Index)] =
          runsStraightThrough(*O, O->sectionOf(Index));
  }
  for (auto [Index, S] : enumerate(O->sections())) {
    if (O->nameOf(S) != ".eh_frame")
      continue;
    // lld leaves out an entry that has no function.
    for (const Relocation &R : O->relocationsOf(Index))
      if (IsLeaf[O->sectionOf(symbolOf(R))] &&
          saysNothing(O->contentsOf(S), R.r_offset))
        const_cast<Relocation &>(R).setSymbol(0, /*IsMips64EL=*/false);
  }
}
