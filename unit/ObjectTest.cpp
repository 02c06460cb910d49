#include "object/Object.h"
#include "lift/native/LiftNative.h"
#include "link/Rewriter.h"
#include "llvm/ObjectYAML/yaml2obj.h"
#include "llvm/Support/YAMLTraits.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

/// A Swift object with 16 bytes of data, and these further sections and
/// symbols.
static std::string objectWith(StringRef Sections, StringRef Symbols = "") {
  std::string Text = (R"(--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64}
Sections: [{Name: .rodata, Type: SHT_PROGBITS, Flags: [SHF_ALLOC], Size: 16}, )" +
                      Sections + R"(]
Symbols: [{Name: $s1aMn, Section: .rodata, Size: 8}, )" +
                      Symbols + "]\n")
                         .str();
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  yaml::Input In(Text);
  yaml::convertYAML(In, OS, [](const Twine &Why) { FAIL() << Why.str(); });
  return Bytes;
}

static bool isRead(StringRef Sections, StringRef Symbols = "") {
  return Object::read(objectWith(Sections, Symbols)).has_value();
}

static std::string relocation(StringRef Fields) {
  return ("{Name: .rela.rodata, Type: SHT_RELA, Info: .rodata, Relocations: "
          "[{" +
          Fields + "}]}")
      .str();
}

static LiftedObjects lift(StringRef Bytes) {
  Linked Link;
  Link.Objects.push_back(
      {.Elf = Object::read(Bytes).value(), .IsPatchable = true});
  return liftNative(Link, /*NamesEverySymbol=*/false);
}

TEST(Object, RefusesWhatLiesOutsideItsSection) {
  EXPECT_TRUE(isRead(relocation("Offset: 16, Type: R_X86_64_NONE")));
  EXPECT_FALSE(isRead(relocation("Offset: 17, Type: R_X86_64_NONE")));
  EXPECT_FALSE(isRead(relocation("Offset: 16, Type: R_X86_64_PC32")));
}

TEST(Object, RefusesSizesThatNothingHas) {
  EXPECT_TRUE(isRead("{Name: a, Type: SHT_NOBITS, Size: 0x3FFFFFFFFFFF}"));
  EXPECT_FALSE(isRead("{Name: a, Type: SHT_NOBITS, Size: 0x400000000000}"));
  EXPECT_FALSE(isRead("", "{Name: a, Section: .rodata, Size: 0x400000000000}"));
  EXPECT_TRUE(isRead("", "{Name: a, Index: SHN_ABS, Value: 0x400000000000}"));
}

TEST(Object, RefusesTablesAndBytesThatRepeat) {
  EXPECT_FALSE(isRead("{Name: a, Type: SHT_RELA, Info: .rodata}, "
                      "{Name: b, Type: SHT_RELA, Info: .rodata}"));
  EXPECT_FALSE(
      isRead("{Name: a, Type: SHT_SYMTAB, Link: .strtab, EntSize: 24}"));
  EXPECT_FALSE(
      isRead("{Name: a, Type: SHT_PROGBITS, Size: 4096}, "
             "{Name: b, Type: SHT_PROGBITS, ShOffset: 0, ShSize: 4096}"));
}

TEST(Object, IsNotRewrittenWithExtendedSectionIndices) {
  auto IsRewritten = [](const std::string &Bytes) {
    return rewriteObject(Object::read(Bytes).value(), false).has_value();
  };
  EXPECT_TRUE(IsRewritten(objectWith("")));
  EXPECT_FALSE(IsRewritten(objectWith(
      "{Name: a, Type: SHT_SYMTAB_SHNDX, Link: .symtab, Entries: [0, 0]}")));
}

TEST(Object, OnlyBytesThatExistAreSearchedForPointers) {
  std::string Bytes = objectWith(
      "", "{Name: $s1bMn, Section: .rodata, Value: 8, Size: 0x300000000000}");
  EXPECT_TRUE(lift(Bytes).G.find("$s1bMn"));
}

TEST(Object, ATaggedAddendDoesNotOverflow) {
  Relocation R{};
  R.r_addend = INT64_MAX;
  EXPECT_EQ(addendOf(R), MaxObjectSize);
}

TEST(Object, RefusesHeadersThatItWouldMisread) {
  std::string Bytes = objectWith("");
  ASSERT_TRUE(Object::read(Bytes));
  auto IsReadWith = [&](size_t Offset, char Byte) {
    std::string Changed = Bytes;
    Changed[Offset] = Byte;
    return Object::read(Changed).has_value();
  };
  size_t FirstSection = openObject(Bytes)->getHeader().e_shoff;
  EXPECT_FALSE(IsReadWith(ELF::EI_DATA, ELF::ELFDATANONE));
  EXPECT_FALSE(IsReadWith(FirstSection + offsetof(ELF::Elf64_Shdr, sh_flags),
                          ELF::SHF_ALLOC));
  EXPECT_FALSE(isRead(
      "{Name: a, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_COMPRESSED]}"));
}

TEST(Object, OneThatIsRefusedKeepsItsNamedSections) {
  std::string Bytes =
      objectWith("{Name: entries, Type: SHT_PROGBITS, Flags: [SHF_ALLOC]}, "
                 "{Name: .crel.rodata, Type: SHT_CREL, Info: .rodata}");
  ASSERT_FALSE(Object::read(Bytes));
  std::optional<std::string> Marked = retainSections(Bytes, Retained::Named);
  ASSERT_TRUE(Marked);
  ArrayRef<Section> Sections = cantFail(openObject(*Marked)->sections());
  EXPECT_FALSE(Sections[1].sh_flags & ELF::SHF_GNU_RETAIN);
  EXPECT_TRUE(Sections[2].sh_flags & ELF::SHF_GNU_RETAIN);
}

TEST(Object, ARecordBeforeItsSectionIsKept) {
  std::string Bytes = objectWith(
      relocation("Offset: 0, Type: R_X86_64_PC32, Symbol: $s1aMn") + R"(,
      {Name: .text.xlto_records, Type: SHT_PROGBITS, Flags: [SHF_ALLOC]},
      {Name: a, Type: SHT_RELA, Info: .text.xlto_records,
       Relocations: [{Type: R_X86_64_NONE, Symbol: $s1aMn, Addend: -1}]})");
  Graph G = lift(Bytes).G;
  ASSERT_EQ(G.roots().size(), 1U);
  EXPECT_EQ(G.roots()[0].Target, G.find("$s1aMn"));
}

TEST(Object, MetadataPastTheEndOfAGenericDescriptorIsKept) {
  std::string Bytes = objectWith(
      R"({Name: .a, Type: SHT_PROGBITS, Flags: [SHF_ALLOC], Content: "91000000"},
         {Name: b, Type: SHT_RELA, Info: .a,
          Relocations: [{Offset: 4, Type: R_X86_64_NONE, Symbol: $s1gMf}]})",
      "{Name: $s1gMn, Section: .a, Size: 4}, "
      "{Name: $s1gMf, Section: .rodata, Value: 8, Size: 8}");
  LiftedObjects Lifted = lift(Bytes);
  EXPECT_TRUE(Lifted.Substitutes.empty());
  EXPECT_TRUE(is_contained(Lifted.G[Lifted.G.find("$s1gMn").value()].Uses,
                           Lifted.G.find("$s1gMf")));
}
