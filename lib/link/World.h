// What lies outside the bitcode, and what it can see. This is the one list of
// reasons for which something lives without a reference from live bitcode.

#ifndef XLTO_LINK_WORLD_H
#define XLTO_LINK_WORLD_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include <string>

namespace xlto {

struct World {
  /// The symbols that the outside can see, each with the reason.
  llvm::StringMap<std::string> Visible;

  /// Swift symbols that only `-static-stdlib` exports. Nothing can find them
  /// unless the program looks symbols up.
  llvm::StringSet<> ExportedByDefault;

  /// Why Swift code that is neither bitcode nor a known runtime may run in the
  /// process. Empty if none can.
  std::string UnknownSwiftCode;

  /// The runtime functions that find or load things by name, each with a
  /// native file of the program's own that uses it.
  std::vector<std::pair<std::string, std::string>> NativeLookups;

  /// Why code that is neither bitcode nor a known runtime may get at the
  /// program's objects, whatever the bitcode calls. Empty if none can.
  std::string ForeignCode = "the rest of the link is not known";

  /// Whether such code is linked in, even if no symbol leads to it.
  bool HasForeignFiles = false;

  /// From the best known to the least.
  enum class Provider : uint8_t { Runtime, SystemC, Foreign };
  /// The kind of native file that defines each symbol that the bitcode needs.
  llvm::StringMap<Provider> Providers;

  /// Whether the output will have no debug information.
  bool StripsDebugInfo = false;

  /// The path of the libswiftCore that lld resolved, if any.
  std::string SwiftCore;

  /// Whether the module has Swift in it, with an ABI that xlto knows.
  bool HasSwiftRules = false;

  /// Adds what the module itself shows to the outside: constructors, `used`
  /// globals, named sections, names in assembly, and whatever else keeps its
  /// external linkage. The rest of the module must be internalized already.
  void addRootsOf(const llvm::Module &M);

  bool sees(const llvm::GlobalValue &G) const {
    return Visible.contains(G.getName());
  }
  /// Whether code outside the bitcode can get at `G` by its name.
  bool exposes(const llvm::GlobalValue &G, bool LooksUpSymbols) const {
    return sees(G) ||
           (LooksUpSymbols && ExportedByDefault.contains(G.getName()));
  }
};

/// Splits assembly or a linker script into the words that might name symbols.
void forEachWord(llvm::StringRef Text,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

/// The same for all of a module's assembly, inline or not.
void forEachAssemblyWord(const llvm::Module &M,
                         llvm::function_ref<void(llvm::StringRef)> Visit);

} // namespace xlto

#endif
