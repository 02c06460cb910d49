// Brings functions of the standard library's bitcode into the program.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_IMPORTER_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_IMPORTER_H

#include "abi/swift/Async.h"
#include "abi/swift/model/StandardLibrary.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace xlto {

class Importer final : llvm::ValueMaterializer, llvm::ValueMapTypeRemapper {
public:
  Importer(llvm::Module &M, swift::StandardLibrary &Library);

  /// What the program can use for `G`, which may be its own already: a
  /// declaration if the library exports it, or else a private copy. Null if
  /// neither will do.
  llvm::GlobalValue *import(llvm::GlobalValue &G);

  /// A private definition of a function that the library exports, or null.
  llvm::Function *bodyOf(const llvm::Function &Declaration);

  /// The same for the function of an async function pointer that the
  /// concurrency library exports.
  std::optional<swift::AsyncRecord> asyncBodyOf(const llvm::Value &Pointer);

  /// A declaration of something that the runtime exports.
  llvm::GlobalValue *declareData(const llvm::Twine &Name);
  llvm::Function *declareFunction(const llvm::Twine &Name,
                                  llvm::FunctionType *Type,
                                  llvm::CallingConv::ID Convention);

  /// What an accessor returns: metadata and its state.
  llvm::StructType *responseType() const { return Response; }

private:
  llvm::Value *materialize(llvm::Value *V) override;
  llvm::Type *remapType(llvm::Type *Ty) override;

  llvm::GlobalValue *findDeclaration(llvm::StringRef Name);
  llvm::GlobalValue *startCopy(llvm::GlobalValue &G);
  void finishCopies();

  llvm::Module &M;
  swift::StandardLibrary &Library;
  llvm::StructType *Response = nullptr;
  llvm::DenseMap<const llvm::GlobalValue *, llvm::GlobalValue *> Imported;
  llvm::DenseMap<const llvm::Function *, llvm::Function *> Bodies;
  llvm::SmallVector<std::pair<llvm::GlobalValue *, llvm::GlobalValue *>>
      Unfinished;
};

} // namespace xlto

#endif
