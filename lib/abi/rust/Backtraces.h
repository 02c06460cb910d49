// The code of Rust's standard library that only backtraces need.

#ifndef XLTO_ABI_RUST_BACKTRACES_H
#define XLTO_ABI_RUST_BACKTRACES_H

#include "llvm/ADT/StringRef.h"

namespace xlto::rust {

/// A guess from the mangled name, for where a wrong one costs only speed.
inline bool mayPrintBacktrace(llvm::StringRef Symbol) {
  return Symbol.contains("DisplayBacktrace");
}

// Each of these takes a readable name, which both of Rust's manglings have.

/// Whether it prints a panic's backtrace. It returns `fmt::Result`, as a flag.
inline bool printsBacktrace(llvm::StringRef Function) {
  return Function.ltrim('<').starts_with("std::sys") &&
         Function.split(" (").first.ends_with(
             "::DisplayBacktrace as core::fmt::Display>::fmt");
}

/// Whether it calls a closure with the program's debug information, so that an
/// address gets a name. It returns nothing.
inline bool namesAddresses(llvm::StringRef Function) {
  auto [Type, Method] = Function.ltrim('<').split("::with_global");
  return Type.rtrim('>') == "std::backtrace_rs::symbolize::gimli::Cache" &&
         !Method.starts_with("::MAPPINGS");
}

} // namespace xlto::rust

#endif
