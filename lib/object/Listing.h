// A section of code as a list of steps, each with all the places that it goes.

#ifndef XLTO_OBJECT_LISTING_H
#define XLTO_OBJECT_LISTING_H

#include "object/CodeSplitter.h"
#include <map>
#include <set>

namespace xlto::native {

inline constexpr llvm::StringLiteral OutlinedPrefix = "OUTLINED_FUNCTION_";

struct Listing {
  /// One move of an instruction.
  struct Step {
    Move Does;
    const Relocation *Symbol = nullptr;
    /// What it calls, if that has a name.
    llvm::StringRef Callee;
    bool IsCall = false, IsBranch = false, IsBarrier = false, IsPadding = false;
    /// Whether a function starts here.
    bool IsEntry = false;
    /// The steps that it may branch to.
    llvm::SmallVector<unsigned, 1> Targets;
  };

  std::vector<Step> Steps;
  /// Those of the jump tables that have relocations. Any jump to a sum may go
  /// to one of them.
  llvm::SmallVector<unsigned> Cases;
  /// The sections of the outlined code that is among the steps.
  llvm::SmallVector<unsigned, 0> Borrowed;
};

class Listings {
public:
  explicit Listings(const Object &O);

  /// Nothing if some byte is not an instruction, or some jump is of an unknown
  /// form.
  std::optional<Listing> of(unsigned Section) const;
  /// Whether it has only outlined code, which its callers' listings have too.
  bool isOutlined(unsigned Section) const;

private:
  friend class Lister;
  using Place = std::pair<unsigned, uint64_t>;
  struct Function {
    llvm::StringRef Name;
    uint64_t Size;
  };

  auto functionsIn(unsigned Section) const {
    return llvm::make_range(Functions.lower_bound({Section, 0}),
                            Functions.lower_bound({Section + 1, 0}));
  }

  const Object &O;
  std::map<Place, Function> Functions;
  std::multimap<unsigned, JumpTable> Tables;
  /// Where a symbol or an instruction says that something starts, in data.
  std::set<Place> Starts;
  /// If so, outlined code has no name to tell it by.
  bool IsStripped = true;
};

} // namespace xlto::native

#endif
