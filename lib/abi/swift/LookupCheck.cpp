// A library can ask whether a type conforms to a protocol in three ways:
//
//   value as? any P            a mangled name with the existential, `SQ_p`
//   type as? any P.Type        code that takes the address of P's descriptor
//   extension A: Q where T: P  a condition, checked when Q is asked for
//
// Soundness: each of these counts, dead or alive, unless the table has it. The
// runtime's own switch from a letter to a descriptor asks for nothing, and
// mentions each once. Whatever is found only keeps more.

#include "abi/swift/LookupCheck.h"
#include "abi/swift/Descriptors.h"
#include "abi/swift/MangledName.h"
#include "abi/swift/Runtime.h"
#include "image/LibraryImage.h"
#include "support/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <set>

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

/// Changes with this file, and with the table.
static constexpr unsigned CheckVersion = 1;

namespace {

class Check {
public:
  Check(const LibraryImage &Library, StringRef FileName) : Library(Library) {
    append_range(Listed, protocolsAskedBy(FileName));
    // AnyHashable's own code is here.
    if (Library.exported(symbol::AnyHashable))
      Listed.push_back(symbol::Hashable);
  }

  std::set<std::string> run() {
    Library.forEachSection(section::TypeNames,
                           [&](Address Start, uint64_t Size) {
                             for (Address At = Start; At < Start + Size;)
                               At = readName(At);
                           });
    Library.forEachSection(
        section::Conformances, [&](Address Start, uint64_t Size) {
          for (Address At = Start; At < Start + Size; At = At + sizeof(int32_t))
            readConditions(readIndirectable(At));
        });
    DenseSet<StringRef> InSwitch;
    Library.forEachMention([&](StringRef Name) {
      if (!Library.exported(Name) || !Name.starts_with("$sS") ||
          !InSwitch.insert(Name).second)
        ask(Name);
    });
    return std::move(Found);
  }

private:
  StringRef nameOf(Address At) const {
    return At ? Library.nameAt(At.Offset) : "";
  }

  void ask(StringRef Protocol) {
    if (isNeverAskedByRuntime(Protocol) && !is_contained(Listed, Protocol))
      Found.insert(Protocol.str());
  }

  /// Returns where the next may start.
  Address readName(Address At) {
    constexpr char Indirect = 2, LastReference = 0x17;
    // A reference becomes its number in brackets.
    std::string Text;
    SmallVector<StringRef> Referenced;
    for (char Byte; (Byte = readInteger(At, 1).value_or(0)); At = At + 1) {
      if (Byte < 0 || Byte > LastReference) {
        Text += Byte;
        continue;
      }
      Address Target = readRelativePointer(At + 1);
      Text += "<" + utostr(Referenced.size()) + ">";
      Referenced.push_back(
          nameOf(Byte == Indirect ? readPointer(Target) : Target));
      At = At + sizeof(int32_t);
    }
    // An existential has its protocols, with `_` after the first, and then `p`,
    // or else `Xl`, or a class and `Xc`.
    static const Regex List(
        "((<[0-9]+>|Sc?[A-Za-z])_(<[0-9]+>|Sc?[A-Za-z])*)(p|Xl|.*Xc)");
    SmallVector<StringRef> Groups;
    for (StringRef Rest = Text; Rest.contains('_') && List.match(Rest, &Groups);
         Rest = Rest.drop_front(Groups[1].end() - Rest.begin())) {
      for (const std::string &Stem : abbreviationsIn(Groups[1]))
        ask(Stem + suffix::ProtocolDescriptor.str());
      for (StringRef Each : drop_begin(split(Groups[1], '<')))
        if (size_t Number = 0;
            !Each.consumeInteger(10, Number) && Number < Referenced.size())
          ask(Referenced[Number]);
    }
    return At + 1;
  }

  void readConditions(Address Conformance) {
    auto Decoded = decodeConformance(Conformance);
    if (!Decoded)
      return;
    StringRef Own = nameOf(decodeTypeAndProtocol(Conformance).second);
    for (const GenericRequirement &Each : Decoded->Conditions)
      if (Each.Is == Each.Conformance)
        if (StringRef Other = nameOf(readIndirectable(Each.ProtocolField));
            Other != Own && !is_contained(askedAlongWith(Own), Other))
          ask(Other);
  }

  const LibraryImage &Library;
  SmallVector<StringRef> Listed;
  std::set<std::string> Found;
};

} // namespace

Expected<std::vector<std::string>> swift::unlistedLookupsOf(StringRef Path) {
  StringRef FileName = sys::path::filename(Path);
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  auto Answer = cached(("lookups-" + Twine(CheckVersion) + "-" + FileName +
                        "-" + digestOf((*File)->getBuffer()))
                           .str(),
                       [&](raw_ostream &OS) -> Error {
                         Expected<LibraryImage> Library =
                             LibraryImage::open(Path);
                         if (!Library)
                           return Library.takeError();
                         OS << join(Check(*Library, FileName).run(), " ");
                         return Error::success();
                       });
  if (!Answer)
    return Answer.takeError();
  SmallVector<StringRef> Protocols;
  SplitString((*Answer)->getBuffer(), Protocols);
  return std::vector<std::string>(Protocols.begin(), Protocols.end());
}
