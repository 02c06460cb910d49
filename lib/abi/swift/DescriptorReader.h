// Fills a Program from the descriptors in a module.

#ifndef XLTO_ABI_SWIFT_DESCRIPTORREADER_H
#define XLTO_ABI_SWIFT_DESCRIPTORREADER_H

#include "abi/swift/Program.h"

namespace xlto::swift {

class DescriptorReader {
public:
  explicit DescriptorReader(Program &P) : P(P) {}
  void read(llvm::Module &M);

private:
  void readRecord(llvm::GlobalVariable &Entry);
  void readContext(llvm::GlobalVariable &Descriptor);

  void readNominal(Address At, uint32_t Flags);
  std::optional<Address> readGenerics(Nominal &Type, Address Header,
                                      std::optional<int64_t> Arguments);
  bool readClass(Nominal &Class, uint32_t Flags);
  Address readVTable(Nominal &Class, Address Header);
  bool readSuperclass(Nominal &Class);
  void readOverrides(Nominal &Class, Address Header);
  void readMetadata(llvm::GlobalVariable &Metadata);

  void readProtocol(Address At);
  void readConformance(llvm::GlobalVariable &Descriptor);
  void readWitnesses(Conformance &C, Protocol &Proto, uint32_t Flags);

  Method &addMethod();
  void addSlot(Method &M, MethodSlot Slot, Address Target);

  Program &P;
  llvm::SmallVector<std::pair<Nominal *, Address>> OverrideTables;
  /// Set by a class or a conformance that may hold slots which were not seen.
  bool MissedClass = false;
  bool MissedConformance = false;
};

} // namespace xlto::swift

#endif
