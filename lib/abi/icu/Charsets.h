// ICU's converters, in the formats of its ucnv_io.cpp and ucnvmbcs.h.

#ifndef XLTO_ABI_ICU_CHARSETS_H
#define XLTO_ABI_ICU_CHARSETS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include <string>

namespace xlto::icu {

/// Names are compared without case, punctuation or leading zeros.
std::string comparableCharset(llvm::StringRef Name);
/// The converter for each comparable name in `cnvalias.icu`.
llvm::StringMap<llvm::StringRef> readCharsets(llvm::StringRef Aliases);
/// The names by which a converter opens others. `Table` is its item, if any.
llvm::SmallVector<llvm::StringRef> charsetsUsedBy(llvm::StringRef Converter,
                                                  llvm::StringRef Table);

} // namespace xlto::icu

#endif
