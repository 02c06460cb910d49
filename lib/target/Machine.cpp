#include "target/Machine.h"

using namespace llvm;
using namespace xlto::native;

const Machine *Machine::of(const Elf::Ehdr &Header) {
  if (!Header.checkMagic() || Header.getFileClass() != ELF::ELFCLASS64 ||
      Header.getDataEncoding() != ELF::ELFDATA2LSB)
    return nullptr;
  if (Header.e_machine == ELF::EM_X86_64)
    return &x86();
  return Header.e_machine == ELF::EM_AARCH64 ? &aarch64() : nullptr;
}

/// A dot and a number may follow the name of a mark.
static bool spells(StringRef Name, StringRef Mark) {
  return !Mark.empty() && Name.split('.').first == Mark;
}

bool Machine::marksData(StringRef Name) const {
  return spells(Name, habits().DataMark);
}

bool Machine::isMark(StringRef Name) const {
  return marksData(Name) || spells(Name, habits().CodeMark);
}
