// What all of ICU's formats share. Each reader gives zero or nothing for what
// lies outside.

#ifndef XLTO_ABI_ICU_BYTES_H
#define XLTO_ABI_ICU_BYTES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"

namespace xlto::icu {

template <typename Number> Number numberAt(llvm::StringRef Bytes, uint64_t At) {
  return At < Bytes.size() && Bytes.size() - At >= sizeof(Number)
             ? llvm::support::endian::read<Number>(Bytes.data() + At,
                                                   llvm::endianness::little)
             : 0;
}

inline llvm::StringRef textAt(llvm::StringRef Bytes, uint64_t At) {
  return Bytes.substr(At).split('\0').first;
}

/// What follows the header, if that names the format and a version in the
/// range.
inline llvm::StringRef bodyOf(llvm::StringRef Bytes, llvm::StringRef Format,
                              uint8_t Oldest, uint8_t Newest) {
  constexpr uint64_t Magic = 2, IsBigEndian = 8, Name = 12, Version = 16;
  auto Major = numberAt<uint8_t>(Bytes, Version);
  return Bytes.substr(Magic).starts_with("\xDA\x27") &&
                 !numberAt<uint16_t>(Bytes, IsBigEndian) &&
                 Bytes.substr(Name).starts_with(Format) && Major >= Oldest &&
                 Major <= Newest
             ? Bytes.substr(numberAt<uint16_t>(Bytes, 0))
             : "";
}

} // namespace xlto::icu

#endif
