// The shapes that Swift's ABI guarantees, whatever the program does.

#ifndef XLTO_FLOW_SWIFT_ORIGINS_H
#define XLTO_FLOW_SWIFT_ORIGINS_H

#include "abi/swift/Fields.h"
#include "flow/swift/Shape.h"
#include "llvm/IR/InstrTypes.h"

namespace xlto::swift {

class Origins {
public:
  explicit Origins(const Program &P) : P(P), Fields(P) {}

  Shapes ofGlobal(Address At);

  /// What a word holds in an object, an array, metadata or a witness table.
  Shapes loadedFrom(const Shape &Pointer);

  /// A parameter of the function in a slot, when it is called through that.
  Shapes ofParameter(const Method &M, const MethodSlot &Slot,
                     const llvm::Argument &Parameter) const;

  /// The first result of a call to the runtime or to an accessor, if it is one.
  std::optional<Shapes>
  ofCall(llvm::CallBase &Call,
         llvm::function_ref<Shapes(unsigned Argument)> Passed);

private:
  std::optional<Shapes> ofGetter(const llvm::Function &Getter) const;
  Shapes ofName(llvm::GlobalValue &Cache) const;
  const llvm::GlobalValue *protocolOfAccessor(llvm::Function &Accessor) const;

  const Program &P;
  FieldLayouts Fields;
  llvm::DenseMap<const llvm::GlobalValue *, Shapes> Names;
};

} // namespace xlto::swift

#endif
