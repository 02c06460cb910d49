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
  void readContext(llvm::GlobalVariable &Descriptor);

  void readNominal(Address At, uint32_t Flags);
  std::optional<Address> readGenerics(Nominal &Type, Address Header,
                                      std::optional<int64_t> Arguments);
  llvm::SmallVector<llvm::GlobalValue *, 0>
  readParameterRequirements(Address First, int64_t Count);
  bool readClass(Nominal &Class, uint32_t Flags);
  Address readVTable(Nominal &Class, Address Header);
  bool readSuperclass(Nominal &Class);
  void readOverrides(Nominal &Class, Address Header);
  void readMetadata(llvm::GlobalVariable &Metadata);

  void readProtocol(Address At, uint32_t ContextFlags);
  void readConformance(llvm::GlobalVariable &Descriptor);
  void readWitnessTable(Conformance &C, Protocol &Proto);
  void readResilientWitnesses(Conformance &C, Protocol &Proto, Address Header);

  Method &addMethod();
  void addSlot(Method &M, MethodSlot Slot, Address Target);

  Program &P;
  llvm::SmallVector<std::pair<Nominal *, Address>> OverrideTables;
  /// Set by a conformance that may hold slots which were not seen.
  bool MissedConformance = false;
};

} // namespace xlto::swift

#endif
