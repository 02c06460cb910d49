#include "link/Flavor.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

Expected<const Flavor *>
xlto::takeFlavor(StringRef Program, SmallVectorImpl<const char *> &Words) {
  if (Words.size() < 2 || StringRef(Words[0]) != "-flavor")
    return sys::path::filename(Program).starts_with(WasmFlavor.Name)
               ? &WasmFlavor
               : &ElfFlavor;
  std::string Name = StringRef(Words[1]).lower();
  bool IsWasm = is_contained({"wasm", "ld-wasm"}, Name);
  if (!IsWasm && !is_contained({"gnu", "ld", "ld.lld"}, Name))
    return createStringError(
        "xlto links only ELF and WebAssembly, and not the flavor '" +
        Twine(Words[1]) + "'");
  Words.erase(Words.begin(), Words.begin() + 2);
  return IsWasm ? &WasmFlavor : &ElfFlavor;
}
