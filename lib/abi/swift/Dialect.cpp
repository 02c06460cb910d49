#include "abi/swift/Dialect.h"
#include "abi/swift/Symbols.h"
#include "object/Symbols.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;

static uint64_t moduleFlag(const Module &M, StringRef Name) {
  auto *Value =
      mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(Name));
  return Value ? Value->getZExtValue() : 0;
}

bool swift::containsSwift(const Module &M) {
  return M.getModuleFlag("Swift Version") ||
         M.getModuleFlag("Swift ABI Version");
}

bool swift::containsSwift(const native::Object &O) {
  return any_of(O.symbols(),
                [&](const native::Symbol &S) {
                  return S.isDefined() && isMangled(O.nameOf(S));
                }) ||
         any_of(O.sections(), [&](const native::Section &S) {
           return S.sh_size && O.nameOf(S) == section::TypeNames;
         });
}

bool swift::isMadeBySwiftc(const native::Object &O) {
  return any_of(O.sections(), [&](const native::Section &S) {
    return O.nameOf(S) == section::Libraries ||
           O.nameOf(S) == section::TypeNames;
  });
}

bool swift::isUnoptimized(const native::Object &O) {
  return any_of(O.sections(), [&](const native::Section &S) {
    return O.nameOf(S) == section::Libraries &&
           O.contentsOf(S).contains(library::OnoneSupport);
  });
}

static bool isKnownVersion(uint64_t Major, uint64_t Minor) {
  return Major == 6 && Minor <= 3;
}

/// The standard library has a constant for each release up to its own, such as
/// `_SwiftStdlibVersion.v6_3_0`.
std::string swift::unknownVersionOf(MemoryBufferRef Core) {
  bool IsAtLeastSix = false;
  std::string Unknown;
  native::forEachSymbol(Core, [&](const native::GlobalSymbol &Symbol) {
    IsAtLeastSix |= Symbol.Name == "swift_willThrowTypedImpl";
    StringRef Rest = Symbol.Name;
    unsigned Length = 0;
    unsigned Major = 0;
    unsigned Minor = 0;
    if (Rest.consume_front("$sSo19_SwiftStdlibVersionasE") &&
        !Rest.consumeInteger(10, Length) && Rest.consume_front("v") &&
        !Rest.consumeInteger(10, Major) && Rest.consume_front("_") &&
        !Rest.consumeInteger(10, Minor) && Major >= 6 &&
        !isKnownVersion(Major, Minor))
      Unknown = std::max(Unknown, (Twine(Major) + "." + Twine(Minor)).str());
  });
  return IsAtLeastSix ? Unknown : "5";
}

Error swift::refuseVersion(const Twine &Version) {
  return createStringError("Swift " + Version +
                           " is not a version that xlto knows (6.0 to 6.3)");
}

Error swift::refuseTarget(const Twine &Target) {
  return createStringError("xlto has no rules for Swift on " + Target);
}

Error swift::checkKnownAbi(const Module &M) {
  uint64_t Major = moduleFlag(M, "Swift Major Version");
  uint64_t Minor = moduleFlag(M, "Swift Minor Version");
  if (moduleFlag(M, "Swift ABI Version") != 7 || !isKnownVersion(Major, Minor))
    return refuseVersion(Twine(Major) + "." + Twine(Minor));
  // The rules model the standard library as precompiled code.
  const GlobalValue *Int = M.getNamedValue("$sSiMn");
  if (Int && !Int->isDeclaration())
    return createStringError(
        "the Swift standard library is part of the bitcode");
  return Error::success();
}

static bool enterBlock(BitstreamCursor &Stream, unsigned Id) {
  while (auto Entry = expectedToOptional(Stream.advance())) {
    if (Entry->Kind == BitstreamEntry::SubBlock && Entry->ID == Id)
      return !errorToBool(Stream.EnterSubBlock(Id));
    if (Entry->Kind == BitstreamEntry::SubBlock
            ? errorToBool(Stream.SkipBlock())
            : Entry->Kind != BitstreamEntry::Record ||
                  !expectedToOptional(Stream.skipRecord(Entry->ID)))
      break;
  }
  return false;
}

bool swift::mayHaveForeignConvention(const BitcodeModule &Bitcode) {
  BitstreamCursor Stream(Bitcode.getBuffer());
  if (!enterBlock(Stream, bitc::MODULE_BLOCK_ID) ||
      !enterBlock(Stream, bitc::PARAMATTR_GROUP_BLOCK_ID))
    return true;
  // A group has a number, a position, and then attributes. A flag is a zero and
  // its code.
  constexpr uint64_t Flag[] = {0, bitc::ATTR_KIND_SANITIZE_ALLOC_TOKEN};
  while (auto Entry = expectedToOptional(Stream.advance())) {
    if (Entry->Kind != BitstreamEntry::Record)
      return Entry->Kind != BitstreamEntry::EndBlock;
    SmallVector<uint64_t> Group;
    if (!expectedToOptional(Stream.readRecord(Entry->ID, Group)) ||
        std::ranges::search(Group, Flag))
      break;
  }
  return true;
}

Error swift::checkConventions(const Module &M) {
  // Both forks gave the same code to a new attribute: `swiftcoro` reads as
  // `sanitize_alloc_token`, which no parameter can have.
  for (const Function &F : M)
    for (unsigned Index : seq(F.getFunctionType()->getNumParams()))
      if (F.hasParamAttribute(Index, Attribute::SanitizeAllocToken))
        return createStringError(
            F.getName() +
            " uses Swift's swiftcoro convention, which LLVM 22 cannot compile; "
            "build without the experimental feature CoroutineAccessors");
  return Error::success();
}
