// Finds where Cargo puts a program once it is linked.

#ifndef XLTO_TOOLS_CARGOOUTPUT_H
#define XLTO_TOOLS_CARGOOUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include <optional>
#include <string>

namespace xlto {

class CargoOutput {
public:
  /// `Command` is the build's, which may or may not be Cargo.
  explicit CargoOutput(llvm::ArrayRef<std::string> Command)
      : Command(Command) {}

  /// Cargo links `deps/name-HASH`, and then gives that file its real name in
  /// another folder. Returns that name, or else the one given.
  std::string finalPathOf(const std::string &Program);

private:
  struct Trees {
    std::string Build, Target;
  };
  const Trees &trees();

  llvm::ArrayRef<std::string> Command;
  std::optional<Trees> Known;
};

} // namespace xlto

#endif
