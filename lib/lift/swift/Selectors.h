// The selectors of a Swift program: one for each method, and one for each
// pattern in use, which calls all the methods that match it.

#ifndef XLTO_LIFT_SWIFT_SELECTORS_H
#define XLTO_LIFT_SWIFT_SELECTORS_H

#include "lift/Lift.h"
#include <map>

namespace xlto::swift {

class Selectors {
public:
  Selectors(const Program &P, Lifted &Out);

  NodeId of(const Method &M) const { return Out.SelectorOf.at(&M); }
  NodeId of(const MethodPattern &Pattern);

private:
  struct Candidate {
    const Method *Which;
    llvm::SmallVector<std::string, 1> Signatures;
  };

  static bool matches(const MethodPattern &Pattern, const Candidate &C);

  Lifted &Out;
  std::vector<Candidate> Candidates;
  std::map<int64_t, std::vector<size_t>> AtOffset;
  std::vector<size_t> AtUnknownOffset;
};

} // namespace xlto::swift

#endif
