// Merges bitcode with no linker at hand, for a user who says what the outside
// can see.

#ifndef XLTO_MERGE_STANDALONE_H
#define XLTO_MERGE_STANDALONE_H

#include "world/World.h"
#include "llvm/Support/Error.h"

namespace xlto {

/// Each file is bitcode, full or thin, or LLVM's text form. `Repair` gets each
/// module as it is read, and must verify it.
llvm::Expected<std::unique_ptr<llvm::Module>>
mergeFiles(llvm::ArrayRef<std::string> Paths, llvm::LLVMContext &Context,
           llvm::function_ref<llvm::Error(llvm::Module &)> Repair);

/// Internalizes what `IsVisible` rejects, as LTO would, and returns the World.
World closeWorld(llvm::Module &M,
                 llvm::function_ref<bool(llvm::StringRef)> IsVisible);

} // namespace xlto

#endif
