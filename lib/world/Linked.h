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

/// An object with constructors gets a function that does nothing, for their
/// place.
inline constexpr llvm::StringLiteral IdleFunction = "__xlto_idle";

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
  /// The name of the file that it is, or is in.
  llvm::StringRef Library;
  /// Whether it comes from the bitcode. Only the slots that libraries declare
  /// are then left to prune.
  bool IsGenerated = false;
};

/// A link, once there is no bitcode left in it.
struct Linked {
  std::deque<LinkedObject> Objects;
  /// Symbols that something other than `Objects` may use, with the reason.
  llvm::StringMap<Cause> Roots;
  /// Why the program may look up any type by its name. Empty if it cannot.
  std::string LooksUpTypes;
  /// Why code that is not in view may call any slot. Empty if none can.
  std::string CallsAnySlot;
  /// Whether the bitcode had a closure that holds a method from a table.
  bool CapturesSlots = true;
};

} // namespace xlto::native

#endif
