// Lays out all the members of an archive, and relocates their data. Swift's
// static SDK has no shared library that could stand for it.

#include "image/LibraryImage.h"
#include "object/Object.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::native;

namespace xlto {

class ArchiveLoader {
public:
  explicit ArchiveLoader(LibraryImage &Out) : Out(Out) {}

  Error run() {
    bool IsReadable = true;
    IsReadable &= forEachMember(*Out.File, [&](MemoryBufferRef Bytes) {
      if (std::optional<Object> O = Object::read(Bytes.getBuffer()))
        place(Members.emplace_back(Member{std::move(*O)}));
      else
        IsReadable = false;
    });
    // A distance has 32 bits.
    if (!IsReadable || End > INT32_MAX / 2)
      return createStringError("not an archive of objects that xlto can read");
    for (Member &Each : Members) {
      relocate(Each);
      Out.Members.push_back(std::move(Each.O));
    }
    return Error::success();
  }

private:
  struct Member {
    Object O;
    /// By the index of a section.
    std::vector<uint64_t> Starts;
    std::vector<char *> Copies;
  };

  void place(Member &M) {
    for (auto [Index, S] : enumerate(M.O.sections())) {
      // A gap keeps the end of one section from being the start of the next.
      M.Starts.push_back(End = alignTo(End + 1, 2 * ElfWordSize));
      M.Copies.emplace_back();
      if (!isLoaded(S))
        continue;
      End += std::min<uint64_t>(S.sh_size, INT32_MAX);
      StringRef Bytes = M.O.contentsOf(S);
      if (isCode(S) || Bytes.empty())
        continue;
      if (!M.O.relocationsOf(Index).empty()) {
        Bytes = Bytes.copy(Out.Relocated);
        M.Copies.back() = const_cast<char *>(Bytes.data());
      }
      Out.Sections.push_back({M.Starts.back(), Bytes, M.O.nameOf(S)});
    }
    for (auto [Index, S] : enumerate(M.O.symbols())) {
      if (!M.O.sectionOf(Index) || S.getBinding() == ELF::STB_LOCAL)
        continue;
      int64_t At = M.Starts[M.O.sectionOf(Index)] + S.st_value;
      if (!Globals.try_emplace(M.O.nameOf(S), At).second ||
          S.getVisibility() == ELF::STV_HIDDEN)
        continue;
      Out.Exports[M.O.nameOf(S)] = At;
      if (S.getType() == ELF::STT_OBJECT)
        Out.DataNames[At] = M.O.nameOf(S);
    }
  }

  int64_t addressOf(const Member &M, unsigned Index) {
    const Symbol &S = M.O.symbols()[Index];
    if (S.getBinding() == ELF::STB_LOCAL)
      return M.Starts[M.O.sectionOf(Index)] +
             (M.O.sectionOf(Index) ? uint64_t{S.st_value} : 0);
    auto Defined = Globals.find(M.O.nameOf(S));
    return Defined == Globals.end() ? Out.import(M.O.nameOf(S))
                                    : Defined->second;
  }

  void relocate(const Member &M) {
    for (auto [Index, S] : enumerate(M.O.sections()))
      for (const Relocation &R : M.O.relocationsOf(Index)) {
        RelocationKind Kind = M.O.kindOf(R);
        // The page of the same address has a relocation too.
        if (isCode(S) && Kind != RelocationKind::PageOffset)
          Out.Mentioned.push_back(addressOf(M, symbolOf(R)) +
                                  M.O.addendInCode(R));
        if (!M.Copies[Index] || R.r_offset + FieldSize > S.sh_size)
          continue;
        int64_t Target = addressOf(M, symbolOf(R));
        int64_t Field = M.Starts[Index] + R.r_offset;
        if (Kind == RelocationKind::DistanceToCell) {
          End = alignTo(End + ElfWordSize, ElfWordSize);
          Out.Pointers[End] = Target;
          Target = End;
        }
        Target += addendOf(R);
        if (Kind == RelocationKind::Absolute)
          Out.Pointers[Field] = Target;
        // What another library defines is too far, and reads as null.
        support::endian::write32le(M.Copies[Index] + R.r_offset,
                                   isInt<32>(Target - Field) ? Target - Field
                                                             : 0);
      }
  }

  LibraryImage &Out;
  std::vector<Member> Members;
  DenseMap<StringRef, int64_t> Globals;
  uint64_t End = 0;
};

} // namespace xlto

Error LibraryImage::readArchive() { return ArchiveLoader(*this).run(); }
