// Which reflection data a running program can read.

#ifndef XLTO_LIFT_SWIFT_REFLECTION_H
#define XLTO_LIFT_SWIFT_REFLECTION_H

#include "lift/swift/Allocation.h"

namespace xlto::swift {

struct ReflectionFacts {
  NodeId Mirrors;
  NodeId ReadsFields;
};

/// Lists the pointers to reflection data in `Out.OptionalFields`, and says when
/// each target lives.
ReflectionFacts addReflection(llvm::Module &M, const Program &P,
                              const Exposure &Types, const Allocation &Objects,
                              Lifted &Out);

/// If this is a call of `Mirror(reflecting:)` on a value that is in view, adds
/// the fields that it reads, and returns true.
bool addMirroredType(const llvm::Use &Mention, const Program &P,
                     const Allocation &Objects, Lifted &Out);

} // namespace xlto::swift

#endif
