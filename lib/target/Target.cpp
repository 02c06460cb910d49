#include "target/Target.h"

using namespace llvm;
using namespace xlto;

Target Target::of(const Module &M) {
  const DataLayout &DL = M.getDataLayout();
  const Triple &Name = M.getTargetTriple();
  Target T{.WordSize = DL.getPointerSize()};
  T.HasTableRules = T.WordSize >= 4 && DL.isLittleEndian();
  T.HasListedSlots = (T.isWide() && Name.getArch() == Triple::x86_64) ||
                     Name.getArch() == Triple::wasm32;
  // Android keeps the top byte of a pointer for itself, and so has other
  // strings.
  T.HasSwiftRules =
      (T.isWide() && Name.isOSLinux() && !Name.isAndroid() &&
       is_contained({Triple::x86_64, Triple::aarch64}, Name.getArch())) ||
      Name.getArch() == Triple::wasm32;
  T.HasFunctionTable = Name.isWasm();
  T.HasVirtualMemory = !Name.isWasm() && (T.isWide() || Name.isOSLinux());
  T.Outlines = Name.isAArch64();
  T.LosesTailCallArguments = Name.isX86();
  // From Linux's syscall_64.tbl, syscall_32.tbl and asm-generic/unistd.h.
  T.Mprotect = Name.getArch() == Triple::x86_64                 ? 10
               : Name.isX86() || Name.isARM() || Name.isThumb() ? 125
                                                                : 226;
  return T;
}
