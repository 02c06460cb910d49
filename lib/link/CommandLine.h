// lld's command line, read with lld's own table of options.

#ifndef XLTO_LINK_COMMANDLINE_H
#define XLTO_LINK_COMMANDLINE_H

#include "world/World.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Allocator.h"
#include <optional>

namespace xlto {

/// An option is named without dashes, and stands for all its spellings.
class CommandLine {
public:
  /// `Words` has no response files left in it. lld reports what is wrong.
  explicit CommandLine(llvm::ArrayRef<const char *> Words);

  llvm::ArrayRef<const char *> words() const { return Words; }

  bool has(llvm::ArrayRef<llvm::StringRef> Names) const;
  /// Whether `--NAME` or `--no-NAME` comes last, if either is there.
  std::optional<bool> choice(llvm::StringRef Name) const;
  /// The same for `-z KEYWORD` and `-z noKEYWORD`.
  std::optional<bool> keyword(llvm::StringRef Keyword) const;
  /// The values of each use, in order.
  std::vector<std::string> values(llvm::StringRef Name) const;
  /// Empty if the option is not there.
  llvm::StringRef lastValue(llvm::StringRef Name) const;

  /// Some options make a part of a program, or no code at all.
  bool makesWholeProgram() const;
  bool stripsDebugInfo() const { return has({"strip-all", "strip-debug"}); }
  bool hasWritableConstants() const {
    return choice("omagic") == true || keyword("relro") == false;
  }
  /// Whether the one `--export-dynamic` is that of swiftc's `-static-stdlib`.
  bool exportsAsSwiftcDoes() const;
  Folding folding() const;

  struct Input {
    std::string Path;
    /// Whether `--format=binary` makes it plain bytes, whatever it holds.
    bool IsData;
  };
  /// The files that are named, and the libraries that the search path has.
  /// Scripts and objects may add others.
  std::vector<Input> inputs() const;

private:
  std::string findLibrary(llvm::StringRef Name, bool IsStatic) const;

  llvm::ArrayRef<const char *> Words;
  llvm::BumpPtrAllocator Storage;
  llvm::opt::InputArgList Parsed;
};

} // namespace xlto

#endif
