// All that differs between lld's drivers, of which xlto has those for ELF and
// WebAssembly.

#ifndef XLTO_LINK_FLAVOR_H
#define XLTO_LINK_FLAVOR_H

#include "lld/Common/Driver.h"
#include "object/Output.h"
#include "world/World.h"

namespace xlto {

/// What xlto needs to know of lld's command line.
struct LinkOptions {
  struct Input {
    std::string Path;
    /// Whether lld takes no code from it, as with `--format=binary`.
    bool IsData;
  };
  /// The files that are named, and the libraries that the search path has.
  /// Scripts and objects may add others.
  std::vector<Input> Inputs;
  /// Of every option. Any of them may name a symbol.
  std::vector<std::string> Values;
  /// A script may still choose another output.
  std::string Output, Map;
  bool ShowsHelp, ShowsVersion, PrintsMap, HasWindowsQuoting;

  /// Some options make only a piece of a program, or no code at all.
  bool MakesWholeProgram, IsShared, KeepsRelocations, HasWritableConstants;
  /// Set if nothing that LTO does or writes will use it.
  bool StripsDebugInfo;
  Folding Folds;
  /// Unset unless the user has said.
  std::optional<bool> Collects;
  bool CollectsBoundedSections;

  bool HasScript, MayRenameData, HasSymbolPatterns, TakesEveryMember;
  bool TakesFatObjects, IsFromDriverWithLto;
  /// Whether the driver takes xlto for a linker with LLVM's plugin, which reads
  /// fat objects unasked.
  bool ExpectsPlugin;
  /// Whether LTO is to optimize nothing.
  bool IsUnoptimized;
  /// Whether the user has said how relocations are stored, or objects kept.
  bool ChoosesPacking, ChoosesCache;
  bool Exports, HidesArchives;
  /// Whether the host can call any function whose address is taken.
  bool SharesFunctionTable;
  /// wasm-ld does not say why a symbol of the bitcode is seen. It may be for
  /// being marked as used, or for being exported.
  bool SeesUsedSymbols, ExportsAllSeen;
  /// Whether no definition can be replaced at run time, and lld does not say
  /// so.
  bool HasFinalDefinitions;
  /// Whether an archive's member that nothing live uses loses its constructors.
  bool SkipsIdleMembers;
  /// Whether `--compress-relocations` can be added.
  bool MayShortenNumbers;
  /// Whether the one `--export-dynamic` is that of swiftc's `-static-stdlib`.
  bool ExportsAsSwiftcDoes;

  /// Whether LTO is asked for the merged module, or to split that itself.
  bool NeedsOneModule;
  bool IsDistributed;
  /// What shapes the code of a part, and LLVM leaves out of its cache's keys.
  std::string CodeOptions;
};

struct Flavor {
  /// Of lld's own program.
  const char *Name;
  /// lld reports what is wrong with the words.
  LinkOptions (*Parse)(llvm::ArrayRef<const char *> Words);
  lld::Driver Link;
  MeasureOutput Measure;
};

extern const Flavor ElfFlavor, WasmFlavor;

/// Takes away a leading `-flavor NAME`, as rustc passes when it runs lld. Else
/// it goes by the program's name.
llvm::Expected<const Flavor *>
takeFlavor(llvm::StringRef Program, llvm::SmallVectorImpl<const char *> &Words);
/// Whether `-m` names it, as Clang's does.
bool emulatesWasm(llvm::ArrayRef<const char *> Words);

} // namespace xlto

#endif
