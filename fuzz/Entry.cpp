#include "fuzz/Fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  xlto::fuzz({Data, Size});
  return 0;
}
