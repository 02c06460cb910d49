// Works out what lies outside the bitcode, before LTO and after it.

#ifndef XLTO_LINK_SURVEY_H
#define XLTO_LINK_SURVEY_H

#include "link/Flavor.h"
#include "link/Lld.h"
#include "link/NativeInputs.h"
#include "world/Linked.h"
#include "world/World.h"

namespace xlto {

/// Refuses Swift that LLVM would abort on.
llvm::Error checkSwiftInputs(llvm::ArrayRef<BitcodeInput> Inputs);
bool haveOneProducer(llvm::ArrayRef<BitcodeInput> Inputs);

World surveyLink(const LinkOptions &Line,
                 llvm::ArrayRef<llvm::MemoryBufferRef> Files,
                 llvm::ArrayRef<BitcodeInput> Inputs);

/// `Generated` is what LTO made, and `BitcodeSymbols` what its inputs left
/// undefined. Nothing if some input that may matter cannot be read.
std::optional<native::Linked> gatherNativeLink(
    const LinkOptions &Line, llvm::ArrayRef<llvm::MemoryBufferRef> Files,
    const native::Inputs &Rewritten, llvm::ArrayRef<llvm::StringRef> Generated,
    llvm::ArrayRef<std::string> BitcodeSymbols, bool BitcodeLooksUpSymbols);

bool hasSwiftSymbols(const BitcodeInput &Input);

/// Why a symbol lives that the file uses, or that the link exports.
Cause::Kind useBy(llvm::MemoryBufferRef File, bool IsOwn);
Cause::Kind exportBy(const LinkOptions &Line);

} // namespace xlto

#endif
