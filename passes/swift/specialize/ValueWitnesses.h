// Writes the operations on values of a known type from its layout.

#ifndef XLTO_PASSES_SWIFT_SPECIALIZE_VALUEWITNESSES_H
#define XLTO_PASSES_SWIFT_SPECIALIZE_VALUEWITNESSES_H

#include "passes/swift/specialize/Handles.h"

namespace xlto {

class ValueWitnesses {
public:
  /// The functions of a value witness table, in its order.
  enum Slot : uint8_t {
    CopyBuffer,
    Destroy,
    Copy,
    AssignCopy,
    Take,
    AssignTake,
    GetTag,
    StoreTag,
  };

  ValueWitnesses(llvm::Module &M, swift::ValueLayouts &Layouts,
                 Handles &Constants, Importer &Library)
      : M(M), Layouts(Layouts), Constants(Constants), Library(Library) {}

  /// A function that can be called in place of this witness, with the same
  /// arguments. Null if there is none. The tag functions may hold only for the
  /// given number of empty cases.
  llvm::Function *get(const swift::ConcreteType &Type, unsigned Which,
                      std::optional<unsigned> EmptyCases);

  /// The same for the runtime's two functions for enums with several payloads.
  llvm::Function *getCase(const swift::ConcreteType &Enum);
  llvm::Function *storeCase(const swift::ConcreteType &Enum);

private:
  using Member = swift::ValueLayout::Member;

  llvm::FunctionType *signatureOf(Slot Which) const;
  llvm::Function *define(const swift::ValueLayout &L, unsigned Which,
                         unsigned EmptyCases, llvm::FunctionType *Signature,
                         llvm::function_ref<void(llvm::IRBuilderBase &)> Write);
  bool canCall(const Member &P, Slot Which, unsigned EmptyCases);
  bool canWrite(const Member &P, Slot Which, unsigned EmptyCases);
  llvm::Value *call(llvm::IRBuilderBase &B, const Member &P, Slot Which,
                    llvm::ArrayRef<llvm::Value *> Arguments);

  llvm::Value *write(llvm::IRBuilderBase &B, const Member &P, Slot Which,
                     unsigned EmptyCases);
  void writeCounting(llvm::IRBuilderBase &B, const swift::ValueLayout &L,
                     llvm::Value *To, llvm::Value *From);
  llvm::Value *readExtraInhabitant(llvm::IRBuilderBase &B,
                                   const swift::ValueLayout &L, llvm::Value *At,
                                   unsigned Count);
  void writeExtraInhabitant(llvm::IRBuilderBase &B, const swift::ValueLayout &L,
                            llvm::Value *At, llvm::Value *Tag, unsigned Count);
  llvm::Value *writeGetTag(llvm::IRBuilderBase &B, const swift::ValueLayout &L,
                           llvm::Value *At, unsigned EmptyCases);
  void writeStoreTag(llvm::IRBuilderBase &B, const swift::ValueLayout &L,
                     llvm::Value *At, llvm::Value *Tag, unsigned EmptyCases);

  llvm::Module &M;
  Target T = Target::of(M);
  swift::ValueLayouts &Layouts;
  Handles &Constants;
  Importer &Library;
  std::map<std::tuple<const swift::ValueLayout *, unsigned, unsigned>,
           llvm::Function *>
      Written;
};

} // namespace xlto

#endif
