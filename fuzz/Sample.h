// The Swift program of fuzz/sample, whose constants the fuzzers change.

#ifndef XLTO_FUZZ_SAMPLE_H
#define XLTO_FUZZ_SAMPLE_H

#include "abi/swift/model/Known.h"

namespace xlto {

class Sample {
public:
  /// Reads sample.bc and libswiftCore.so from the fuzzer's own folder.
  Sample();
  /// The sample for one input, which must leave it as it was.
  static Sample &get();

  /// A 32-bit distance from `Field` to `Target`.
  llvm::Constant *relative(Address Field, Address Target);
  llvm::Constant *absolute(Address Target);

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
  swift::StandardLibrary Library;
  swift::Reader Data;
  swift::Program Unchanged;
  /// Descriptors, metadata, tables and names, and the cells that lead to them.
  std::vector<llvm::GlobalVariable *> Constants;
};

/// Asks for the layout of a type, and for some words of its metadata.
void askAbout(const swift::ConcreteType *Type, swift::TypeModel &Model,
              swift::ValueLayouts &Layouts);

/// The type with this descriptor, with `Argument` for each parameter.
const swift::ConcreteType *instantiate(Address Descriptor,
                                       const swift::ConcreteType *Argument,
                                       swift::TypeModel &Model);

/// A type that meets every requirement in the sample.
inline constexpr llvm::StringLiteral LeafDescriptor = "$s4main4LeafVMn";

} // namespace xlto

#endif
