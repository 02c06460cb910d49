// The native objects that lld may link, and the symbols that join them.

#ifndef XLTO_WORLD_LINKED_H
#define XLTO_WORLD_LINKED_H

#include "object/Object.h"
#include "world/Cause.h"
#include <deque>

namespace xlto::native {

/// An empty section that is retained, with one relocation for each runtime
/// record. Clearing a relocation lets go of its record.
inline constexpr llvm::StringLiteral RecordKeeper = ".text.xlto_records";
/// Says why the object's code is still in one section.
inline constexpr llvm::StringLiteral WholeCodeNote = ".xlto_whole";

struct LinkedObject {
  std::string Name;
  Object Elf;
  /// Whether its relocations may be changed.
  bool IsPatchable = false;
  /// Whether it is part of Swift's toolchain.
  bool IsRuntime = false;
  /// Why other binaries can bind to its symbols, unless they are hidden.
  Cause::Kind Exported = Cause::None;
  /// Whether all of it is taken to live.
  bool IsRoot = false;
};

/// A link, once there is no bitcode left in it.
struct Linked {
  std::deque<LinkedObject> Objects;
  /// Symbols that something other than `Objects` may use, with the reason.
  llvm::StringMap<Cause> Roots;
  /// Why the program may look up any type by its name. Empty if it cannot.
  std::string LooksUpTypes;
};

} // namespace xlto::native

#endif
