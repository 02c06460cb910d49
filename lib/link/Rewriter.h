// Rewrites an object of Swift code or of its runtime, so that lld can collect
// what is dead in it.

#ifndef XLTO_LINK_REWRITER_H
#define XLTO_LINK_REWRITER_H

#include "object/Object.h"

namespace xlto::native {

/// Changes whenever the same object would be rewritten differently.
inline constexpr unsigned RewriterVersion = 9;

/// The result links to the same program as `O`, but for unreferenced code and
/// data. Nothing if `O` is to stay as it is. `IsRuntime` says that no symbol in
/// it is retained at a user's wish.
std::optional<std::string> rewriteObject(const Object &O, bool IsRuntime);

/// The same for WebAssembly.
std::string rewriteWasm(const Object &O, bool IsRuntime);

/// `Named` is each section that `__start_` and `__stop_` could name.
enum class Retained : uint8_t { Named, All };

/// A copy in which lld cannot collect those sections. Nothing if that would
/// change nothing. It reads only the section headers, so that an object which
/// `Object::read` refuses loses nothing.
std::optional<std::string> retainSections(llvm::StringRef Bytes,
                                          Retained Which);

} // namespace xlto::native

#endif
