// Runs lld in this process, and stops by wherever it meets LLVM's LTO API.

#ifndef XLTO_LINK_LLD_H
#define XLTO_LINK_LLD_H

#include "llvm/IR/Module.h"
#include "llvm/LTO/LTO.h"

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

/// The steps of a link, in order. An error ends the link with no output.
class LinkObserver {
public:
  virtual ~LinkObserver() = default;

  /// May return other contents for a file that lld has opened.
  virtual std::unique_ptr<llvm::MemoryBuffer>
  opened(llvm::MemoryBufferRef File) = 0;

  /// `Files` is all that lld opened: objects, archives, shared libraries and
  /// scripts. `Inputs` is the bitcode that it chose, which may be replaced.
  virtual llvm::Error resolved(llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                               llvm::MutableArrayRef<BitcodeInput> Inputs) = 0;

  /// The full-LTO inputs as one internalized module. Skipped if there is no
  /// bitcode.
  virtual llvm::Error merged(llvm::Module &M, llvm::lto::Config &Settings) = 0;

  /// Just before code generation. Called from several threads for modules that
  /// were not merged.
  virtual void optimized(llvm::Module &M, bool IsMerged) = 0;

  /// May compile the merged module in LTO's place. Returns whether it did.
  virtual llvm::Expected<bool> compile(llvm::Module &M, const Backend &Lto) = 0;

  /// These objects have been made, and lld has yet to collect any section.
  virtual void generated(llvm::ArrayRef<llvm::StringRef> Objects) = 0;

  /// What shapes a thin module's object, besides the module and LTO's settings.
  virtual std::string cacheSalt() const = 0;
};

/// Takes an `ld.lld` command line without the program's name, and returns
/// whether the link succeeded. A process can link only once.
bool runLld(llvm::ArrayRef<const char *> Arguments, LinkObserver &Observer);

} // namespace xlto

#endif
