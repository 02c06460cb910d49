// What the names and sections of Swift's globals mean.

#ifndef XLTO_ABI_SWIFT_SYMBOLS_H
#define XLTO_ABI_SWIFT_SYMBOLS_H

#include "llvm/IR/GlobalValue.h"

namespace xlto::swift {

#define NAME(Kind, Name, Spelling)                                             \
  namespace Kind {                                                             \
  inline constexpr llvm::StringLiteral Name = Spelling;                        \
  }
#include "abi/swift/Symbols.def"

enum class Trait : uint8_t {
#define TRAIT(Name, ...) Name,
#include "abi/swift/Symbols.def"
};

bool hasTrait(Trait Wanted, llvm::StringRef Symbol);

inline constexpr llvm::StringLiteral ManglingPrefix = "$s";
inline bool isMangled(llvm::StringRef Name) {
  return Name.starts_with(ManglingPrefix);
}
/// Whether the name is that of a C function of the runtime.
inline bool isEntryPoint(llvm::StringRef Name) {
  return Name.starts_with("swift_");
}
/// The same for a function that swiftc adds to each module that needs it.
inline bool isHelper(llvm::StringRef Name) {
  return Name.starts_with("__swift_");
}
/// A cell only holds the address of something else.
inline bool isCell(llvm::StringRef Name) { return Name.starts_with("got."); }

/// Whether `G` has a Swift name that ends in the mangling operator `Suffix`.
bool hasSuffix(const llvm::GlobalValue &G, llvm::StringRef Suffix);

/// Whether it is the descriptor of a context or of a conformance.
bool isDescriptor(llvm::StringRef Symbol);
/// Whether it holds no relative pointer into its own section.
bool hasNoNearPointers(llvm::StringRef Symbol);
/// Of a symbol or a mangled name. A class with protocols counts too.
inline bool mayMentionAnyObject(llvm::StringRef Name) {
  return Name.contains("Xl") || Name.contains("Xc");
}
/// Whether it is data whose address nothing compares.
bool isOnlyRead(llvm::StringRef Symbol);
/// Whether it is a variable, or the elements of an array.
bool holdsValues(llvm::StringRef Symbol);

/// Whether the functions that `Table` holds can only be called.
bool isOnlyCalledThrough(const llvm::GlobalValue &Table);
/// Whether it holds functions that the release of an object may run.
bool servesReleases(const llvm::GlobalValue &Holder);
/// Swift cannot compare functions, except the accessor that identifies a key
/// path: a getter, a `_read` or `read`, or the thunk of one.
bool mayIdentifyKeyPath(llvm::StringRef Function);
/// Whether it is a value witness that the runtime's C++ defines.
bool isBuiltinWitness(llvm::StringRef Function);
/// The symbol of the whole, if this names the metadata of a struct, enum or
/// class.
std::optional<std::string> fullMetadataOf(llvm::StringRef Symbol);

/// What the names of the runtime's sections start with.
inline constexpr llvm::StringLiteral SectionPrefix = "swift5_";

enum class Section : uint8_t {
  Ordinary,
  /// Lists that the runtime searches: one record for each of these.
  TypeRecords,
  ProtocolRecords,
  ConformanceRecords,
  /// Reached through pointers only, so the runtime never walks these.
  Reflection,
  /// Named by the user, or walked for a purpose that xlto does not model.
  Other,
};

inline bool holdsRecords(Section Where) {
  return Where == Section::TypeRecords || Where == Section::ProtocolRecords ||
         Where == Section::ConformanceRecords;
}

Section classifySection(llvm::StringRef Name);
/// Whether code could take the bounds of this section with `__start_NAME`, for
/// a purpose that xlto does not know.
bool isNamedByUser(llvm::StringRef SectionName);
Section sectionOf(const llvm::GlobalValue &G);

/// Whether the compiler pins `G` in `llvm.used` of its own accord, as it does
/// with public symbols, runtime records and reflection data.
bool isPinnedByCompiler(const llvm::GlobalValue &G);

/// The metadata of closure contexts and boxes has no mangled name.
inline bool isContextMetadata(const llvm::GlobalValue &G) {
  return G.hasPrivateLinkage() && G.getName().split('.').first == "metadata";
}

/// Whether `F` is the function of a closure, which unpacks its context.
bool isForwarder(const llvm::GlobalValue &F);

/// Whether it may be a forwarder whose context says which function it calls.
bool forwardsToAnyFunction(llvm::StringRef Name);
/// Whether it is the part of an accessor that follows a `yield`.
inline bool isResumption(llvm::StringRef Name) {
  return Name.contains(".resume.");
}

/// Whether async code uses it to suspend. Each `await` needs one.
inline bool servesAwaits(llvm::StringRef Name) {
  return Name.starts_with("swift_task") || Name.starts_with("swift_asyncLet") ||
         Name.starts_with("swift_continuation");
}

/// xlto's own accessors have one of these attachments. It holds the descriptor
/// of the type, or of the table's protocol, if that is the program's own.
inline constexpr llvm::StringLiteral TypeGetterMark = "xlto.type";
inline constexpr llvm::StringLiteral TableGetterMark = "xlto.table";

/// What xlto puts in a slot that no call can reach.
inline constexpr llvm::StringLiteral TrapName = "__xlto_removed_method";

/// Whether `G` only fills a slot that is never called.
bool isPlaceholder(const llvm::GlobalValue &G);

} // namespace xlto::swift

#endif
