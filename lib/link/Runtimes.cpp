#include "link/Runtimes.h"
#include "abi/swift/LookupCheck.h"
#include "abi/swift/Symbols.h"
#include "object/Object.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;
using namespace xlto;

/// A class's descriptor ends with the place of its vtable, in words, the number
/// of its methods, and a descriptor for each.
static std::set<int64_t> loadersIn(const ELFObjectFileBase &Elf) {
  constexpr uint32_t Kind = 0xFFFF, PlainClass = 0x50;
  constexpr uint32_t HasVTable = 1U << 31, HasResilientSuperclass = 1U << 29;
  constexpr uint32_t Initialization = 3U << 16;
  constexpr uint64_t VTableHeader = 44, FirstMethod = 52, MethodSize = 8;
  constexpr size_t NumLoaders = 4;

  std::optional<ELFSymbolRef> Class;
  SmallVector<ELFSymbolRef> Methods;
  for (ELFSymbolRef Symbol : Elf.isRelocatableObject()
                                 ? Elf.symbols()
                                 : Elf.getDynamicSymbolIterators()) {
    StringRef Name = expectedToOptional(Symbol.getName()).value_or("");
    if (Name == swift::symbol::Bundle)
      Class = Symbol;
    else if (Name.ends_with(swift::suffix::MethodDescriptor) &&
             swift::hasTrait(swift::Trait::LoadsBundle, Name))
      Methods.push_back(Symbol);
  }
  auto SectionOf = [&](ELFSymbolRef Symbol) {
    return expectedToOptional(Symbol.getSection()).value_or(Elf.section_end());
  };
  auto AddressOf = [](ELFSymbolRef Symbol) {
    return expectedToOptional(Symbol.getAddress()).value_or(0);
  };
  if (!Class || Methods.size() != NumLoaders ||
      SectionOf(*Class) == Elf.section_end())
    return {};
  section_iterator Section = SectionOf(*Class);
  StringRef Bytes = expectedToOptional(Section->getContents())
                        .value_or("")
                        .substr(AddressOf(*Class) - Section->getAddress());
  auto Word = [&](uint64_t At) {
    return support::endian::read32le(Bytes.data() + At);
  };
  if (Bytes.size() < FirstMethod ||
      (Word(0) & (Kind | HasVTable | HasResilientSuperclass |
                  Initialization)) != (PlainClass | HasVTable))
    return {};

  std::set<int64_t> Offsets;
  for (ELFSymbolRef Method : Methods) {
    uint64_t Index =
        (AddressOf(Method) - AddressOf(*Class) - FirstMethod) / MethodSize;
    if (SectionOf(Method) != Section || Index >= Word(VTableHeader + 4))
      return {};
    Offsets.insert(static_cast<int64_t>((Word(VTableHeader) + Index) *
                                        Elf.getBytesInAddress()));
  }
  return Offsets;
}

void xlto::noteRuntime(MemoryBufferRef File, World &Outside) {
  if (identify_magic(File.getBuffer()) == file_magic::elf_shared_object)
    if (auto Stub = expectedToOptional(ifs::readELFFile(File))) {
      Outside.KnownLibraries.insert_range((*Stub)->NeededLibs);
      if ((*Stub)->SoName)
        Outside.KnownLibraries.insert(*(*Stub)->SoName);
    }
  if (!sys::path::filename(File.getBufferIdentifier())
           .starts_with(swift::library::Foundation))
    return;
  native::forEachMember(File, [&](MemoryBufferRef Member) {
    if (auto Elf = expectedToOptional(ObjectFile::createELFObjectFile(Member)))
      Outside.BundleLoaders.merge(loadersIn(cast<ELFObjectFileBase>(**Elf)));
  });
}

void xlto::checkSwiftLibrary(StringRef Path, World &Outside) {
  StringRef Name = sys::path::filename(Path);
  // Any use of this one keeps every record.
  if (Name.starts_with(swift::library::Distributed))
    return;
  auto Unlisted = swift::unlistedLookupsOf(Path);
  if (!Unlisted)
    return note(Outside.WalksSections, toString(Unlisted.takeError()));
  for (const std::string &Protocol : *Unlisted)
    Outside.UnlistedLookups.try_emplace(Protocol, Name);
}
