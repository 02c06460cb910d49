// What a module needs before it joins others.

#ifndef XLTO_LINK_MERGEABLE_H
#define XLTO_LINK_MERGEABLE_H

#include "llvm/IR/Module.h"

namespace xlto {

/// Removes what says how `M` was prepared for LTO, which may differ between the
/// modules of one program for `Target`.
void makeMergeable(llvm::Module &M, const llvm::Triple &Target);

/// Gives the first complaint of LLVM's verifier.
llvm::Error checkValid(const llvm::Module &M);

} // namespace xlto

#endif
