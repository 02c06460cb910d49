// Which classes can have instances.

#ifndef XLTO_LIFT_SWIFT_ALLOCATION_H
#define XLTO_LIFT_SWIFT_ALLOCATION_H

#include "lift/swift/Exposure.h"
#include <map>

namespace xlto::swift {

class Allocation {
public:
  /// `Everything` is a fact that allocates every class that is inspected.
  Allocation(llvm::Module &M, const Program &P, const Flow *Values,
             const Exposure &Types, Lifted &Out, NodeId Everything);

  /// The table that lives once the class or a subclass is allocated.
  NodeId instances(const Nominal &Class) const { return Instances.at(&Class); }
  /// The fact that a class is allocated which has no stored properties.
  NodeId withoutFields() const { return UnknownOfSize.at(HeaderSize); }

private:
  void addClass(const Nominal &Class, const Exposure &Types);
  void addSite(llvm::CallBase &Call, const Flow *Values);
  NodeId unknownOfSize(uint64_t Size);

  Lifted &Out;
  const Target &T;
  uint64_t HeaderSize = T.bytes(layout::ObjectHeader);
  /// Facts that some class is allocated: any at all, one that fits in so many
  /// bytes, or one that has a given ancestor.
  NodeId Unknown;
  std::map<uint64_t, NodeId> UnknownOfSize;
  llvm::DenseMap<const Nominal *, NodeId> UnknownSubclass;
  llvm::DenseMap<const Nominal *, NodeId> Instances;
};

} // namespace xlto::swift

#endif
