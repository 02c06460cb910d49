#ifndef XLTO_FUZZ_FUZZ_H
#define XLTO_FUZZ_FUZZ_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

/// Each fuzzer defines this.
void fuzz(llvm::StringRef Input);

inline void require(bool Holds, const char *Claim) {
  if (!Holds)
    llvm::reportFatalInternalError(Claim);
}

/// Parses the input. If it is valid, it must survive printing and parsing.
template <typename T>
std::optional<T>
parseAndReprint(llvm::StringRef Input,
                llvm::Expected<T> (*Parse)(llvm::MemoryBufferRef),
                void (*Print)(llvm::raw_ostream &, const T &)) {
  std::optional<T> Parsed = expectedToOptional(Parse({Input, "input"}));
  if (Parsed) {
    std::string First, Second;
    llvm::raw_string_ostream ToFirst(First), ToSecond(Second);
    Print(ToFirst, *Parsed);
    Print(ToSecond, cantFail(Parse({First, "printed"})));
    require(First == Second, "printing and parsing lose nothing");
  }
  return Parsed;
}

} // namespace xlto

#endif
