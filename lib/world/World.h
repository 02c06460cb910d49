// What lies outside the bitcode, and what it can see. This is the one list of
// reasons for which something lives without a reference from live bitcode.

#ifndef XLTO_WORLD_WORLD_H
#define XLTO_WORLD_WORLD_H

#include "world/Cause.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <map>
#include <set>
#include <string>

namespace xlto {

/// What `--icf` says of folding equal functions.
enum class Folding : uint8_t { NotSaid, Refused, Asked };

/// A string is the reason why something holds, and is empty if it does not.
struct World {
  /// The symbols that the outside can see, each with the reason.
  llvm::StringMap<Cause> Visible;

  /// Swift symbols that only `-static-stdlib` exports. Nothing can find them
  /// unless the program looks symbols up.
  llvm::StringSet<> ExportedByDefault;

  /// Why Swift code that is neither bitcode nor a known runtime may run in the
  /// process. Empty if none can.
  std::string UnknownSwiftCode;
  /// The same, but not for the link's own native files, whose calls can be
  /// read.
  std::string UnreadCalls;

  /// The runtime functions that find or load things by name, each with a
  /// native file of the program's own that uses it.
  std::vector<std::pair<std::string, std::string>> NativeLookups;

  /// The names by which the loader knows the runtimes of the link, and those
  /// that they need.
  llvm::StringSet<> KnownLibraries;

  /// The protocols that a library of the link may ask for though xlto's table
  /// says that it does not, each with the library.
  std::map<std::string, std::string> UnlistedLookups;

  /// Where the vtable of Foundation's `Bundle` has the members that load code.
  /// Empty if that is not known.
  std::set<int64_t> BundleLoaders;

  /// Whether the bitcode may load code or look up a symbol, to any effect.
  bool LooksUpSymbols = true;

  /// Why code that is neither bitcode nor a known runtime may get at the
  /// program's objects, whatever the bitcode calls. Empty if none can.
  std::string ForeignCode = "the rest of the link is not known";

  /// Whether `dlsym` or a section's bounds may lead to such code even so.
  bool MayFindForeignCode = false;

  /// The symbols that the bitcode needs and a known runtime defines.
  llvm::StringSet<> Provided;
  /// Those that the linker or other native code gives a meaning of its own.
  llvm::StringSet<> Rebound;

  /// Those whose object runs its constructors only if one of them is used.
  llvm::StringSet<> StartsMember;

  /// Why a function, a constant or a vtable of C++, Rust or C may change while
  /// the program runs. They are then plain code and data.
  std::string PatchedTables;
  /// The same for Swift's functions, its metadata and its runtime.
  std::string PatchedSwift;
  /// The offsets at which vtables are read by hand, or nothing for any.
  std::set<std::optional<int64_t>> SlotsReadByHand;
  /// Why Swift's field descriptors may be read by hand.
  std::string ReadsFields;
  /// Why Swift's records and reflection data may be found by their sections.
  std::string WalksSections;
  /// Whether native code of the program's own may call `main`.
  bool CallsMain = false;

  /// Whether a closure of the bitcode may hold a function that a table gave.
  bool CapturesSlots = false;

  /// Whether one compiler made all the bitcode, and so lowered each type alike.
  bool HasOneCompiler = true;

  Folding Folds = Folding::NotSaid;

  /// Whether the output is an executable, whose libraries start with it.
  bool IsExecutable = false;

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

  /// Adds what the module says of its compilers and of Swift's runtime.
  void addFactsOf(const llvm::Module &M);

  /// Takes from each declaration in `Rebound` what LLVM and xlto would
  /// conclude from its name.
  void markRebound(llvm::Module &M) const;

  /// Pins each of `StartsMember` that plain references lead to, as lld would
  /// keep it.
  void keepMembersStarted(llvm::Module &M) const;

  void noteUnreadCalls(const llvm::Twine &Why);
  void notePatching(const llvm::Twine &Why);

  bool allowsSwiftRewrites() const {
    return HasSwiftRules && PatchedSwift.empty();
  }

  bool sees(const llvm::GlobalValue &G) const {
    return Visible.contains(G.getName());
  }
  /// Whether code outside the bitcode can get at `G` by its name.
  bool exposes(const llvm::GlobalValue &G, bool WithLookups) const {
    return sees(G) || (WithLookups && ExportedByDefault.contains(G.getName()));
  }
};

/// Keeps the first reason.
inline void note(std::string &Reason, const llvm::Twine &Why) {
  if (Reason.empty())
    Reason = Why.str();
}

/// Whether lld could take the file for a script or a list of symbols.
bool isScript(llvm::MemoryBufferRef File);

/// Splits assembly or a linker script into the words that might name symbols.
void forEachWord(llvm::StringRef Text,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

/// The same for all of a module's assembly, inline or not.
void forEachAssemblyWord(const llvm::Module &M,
                         llvm::function_ref<void(llvm::StringRef)> Visit);

} // namespace xlto

#endif
