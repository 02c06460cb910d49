// Runs lld in this process, and stops by wherever it meets LLVM's LTO API.

#ifndef XLTO_LINK_LLD_H
#define XLTO_LINK_LLD_H

#include "link/Flavor.h"
#include "link/Phases.h"
#include "llvm/IR/Module.h"
#include "llvm/LTO/LTO.h"
#include "llvm/Object/Wasm.h"

// Declares both sides of a function that lib/CMakeLists.txt wraps. In the
// Itanium ABI a method is a function that takes the object first.
#define XLTO_WRAP(Result, Name, Parameters, Symbol)                            \
  Result real##Name Parameters asm("__real_" Symbol);                          \
  Result wrap##Name Parameters asm("__wrap_" Symbol)

namespace xlto {

/// A bitcode file in the link, with lld's verdict on each of its symbols.
struct BitcodeInput {
  std::unique_ptr<llvm::lto::InputFile> File;
  std::vector<llvm::lto::SymbolResolution> Resolutions;
};

/// How many objects xlto may give lld, beyond those that LTO makes.
constexpr unsigned SpareTasks = 257;

/// What lld has set up for compiling thin modules.
struct Backend {
  llvm::lto::Config &Settings;
  llvm::lto::ThinBackend Engine;
  llvm::AddStreamFn AddStream = {};
  llvm::FileCache Cache = {};
  unsigned FirstSpareTask = 0;
};

/// `Files` is all that lld opened: objects, archives, shared libraries and
/// scripts. `Inputs` is the bitcode that it chose, which may be replaced.
struct Resolved {
  llvm::ArrayRef<llvm::MemoryBufferRef> Files;
  llvm::MutableArrayRef<BitcodeInput> Inputs;
};
/// The full-LTO inputs are one internalized module.
struct Merged {
  llvm::Module &M;
  llvm::lto::Config &Settings;
};
struct Optimized {
  llvm::Module &M;
};
/// LTO will generate the module's code, unless that has been done.
struct Compiling {
  llvm::Module &M;
  const Backend &Lto;
  bool IsDone = false;
};
/// lld has yet to collect any section, or to read these, so they can be
/// patched. Most are empty.
struct Generated {
  llvm::MutableArrayRef<std::string> Objects;
};
struct Written {
  /// Empty if lld was asked for something other than a program.
  llvm::StringRef Path;
};
using LinkPhases =
    Phases<Resolved, Merged, Optimized, Compiling, Generated, Written>;

/// What happens any number of times in a link.
struct LinkHooks {
  /// May return other contents for a file that lld has opened.
  std::function<std::unique_ptr<llvm::MemoryBuffer>(llvm::MemoryBufferRef)>
      Open;
  /// Gets each thin module or part just before code generation, on any thread.
  std::function<void(llvm::Module &)> Finish;
  /// What shapes the object of such a module, besides it and LTO's settings.
  std::string CacheSalt;
};

/// lld's own readings of an object for WebAssembly.
llvm::ArrayRef<llvm::object::WasmObjectFile *>
parsedByLld(llvm::StringRef Bytes);

/// Takes a command line without the program's name. An error of `Steps` ends
/// the link as one of lld's does. A process can link only once.
void runLld(const Flavor &Driver, llvm::ArrayRef<const char *> Arguments,
            LinkPhases &Steps, const LinkHooks &Hooks);

} // namespace xlto

#endif
