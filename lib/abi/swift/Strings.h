// Reads the two words of a Swift string, as StringObject.swift lays them out.

#ifndef XLTO_ABI_SWIFT_STRINGS_H
#define XLTO_ABI_SWIFT_STRINGS_H

#include "target/Target.h"
#include "llvm/IR/Value.h"
#include <optional>
#include <string>

namespace xlto::swift {

/// The text of one that is small, or a literal.
std::optional<std::string> constantString(llvm::Value *First,
                                          llvm::Value *Second, const Target &T);

} // namespace xlto::swift

#endif
