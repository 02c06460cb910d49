// The native objects that lld may link, and the symbols that join them.

#ifndef XLTO_LIFT_NATIVE_LINKED_H
#define XLTO_LIFT_NATIVE_LINKED_H

#include "lift/native/Atoms.h"
#include <deque>

namespace xlto::native {

struct LinkedObject {
  std::string Name;
  Object Elf;
  /// Whether its relocations may be changed.
  bool IsPatchable = false;
  /// Whether it is part of Swift's toolchain.
  bool IsRuntime = false;
  /// Whether other binaries can bind to its symbols, unless they are hidden.
  bool IsExported = false;
  /// Whether all of it is taken to live.
  bool IsRoot = false;
};

/// A link, once there is no bitcode left in it.
struct Linked {
  std::deque<LinkedObject> Objects;
  /// Symbols that something other than `Objects` may use, with the reason.
  llvm::StringMap<std::string> Roots;
  /// Why the program may look up any type by its name. Empty if it cannot.
  std::string LooksUpTypes;
};

} // namespace xlto::native

#endif
