#include "target/Target.h"

using namespace llvm;
using namespace xlto;

Target Target::of(const Module &M) {
  const DataLayout &DL = M.getDataLayout();
  const Triple &Name = M.getTargetTriple();
  Target T{.WordSize = DL.getPointerSize()};
  T.HasTableRules = T.WordSize == 8 && DL.isLittleEndian();
  T.HasListedSlots = Name.getArch() == Triple::x86_64;
  if (Name.getArch() == Triple::x86_64 && Name.isOSLinux())
    T.SwiftName = "x86_64-unknown-linux-gnu";
  T.LosesTailCallArguments = Name.isX86();
  // From Linux's syscall_64.tbl, syscall_32.tbl and asm-generic/unistd.h.
  T.Mprotect = Name.getArch() == Triple::x86_64                 ? 10
               : Name.isX86() || Name.isARM() || Name.isThumb() ? 125
                                                                : 226;
  return T;
}
