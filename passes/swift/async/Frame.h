// Takes the frame of a joined function apart, so that LLVM can put its words in
// registers.

#ifndef XLTO_PASSES_SWIFT_ASYNC_FRAME_H
#define XLTO_PASSES_SWIFT_ASYNC_FRAME_H

#include "abi/swift/model/Evaluator.h"
#include "passes/common/Rewrites.h"

namespace xlto::async {

/// Marks a slot that was a context, and so holds many variables.
inline constexpr llvm::StringLiteral FrameMark = "xlto.context";

/// Returns whether it changed any such slot of `F`.
bool separateVariables(llvm::Function &F, swift::Evaluator &Values,
                       Rewrites &Log);

} // namespace xlto::async

#endif
