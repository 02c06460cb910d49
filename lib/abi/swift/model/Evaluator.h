// Works out which type, table or function a value in the bitcode is.

#ifndef XLTO_ABI_SWIFT_MODEL_EVALUATOR_H
#define XLTO_ABI_SWIFT_MODEL_EVALUATOR_H

#include "abi/swift/model/Known.h"
#include "image/References.h"
#include "llvm/IR/Instructions.h"

namespace xlto::swift {

class Evaluator {
public:
  Evaluator(TypeModel &Model, ValueLayouts &Layouts)
      : Model(Model), Layouts(Layouts) {}

  TypeModel &model() const { return Model; }
  ValueLayouts &layouts() const { return Layouts; }

  /// Records a fact about a parameter or a global.
  void assume(llvm::Value &V, const Known &Fact) { Given[&V] = Fact; }

  /// For a vector, this is about one lane. For an accessor's response, it is
  /// about the metadata. A call that yields metadata or a table has no other
  /// effect.
  Known evaluate(llvm::Value *V, unsigned Lane = 0);

  /// The context of a closure on the stack, which is passed after its function.
  Known evaluateContext(llvm::Value *Function, llvm::Value *Context);

  /// The types and tables that a function stores at these offsets of a context
  /// on the heap, and beside those maybe the small closures. Nothing shows
  /// which closure that belongs to.
  Known typesStoredIn(llvm::Instruction &Context,
                      llvm::ArrayRef<int64_t> Offsets, bool WithClosures);

  /// The witness that a call to one of the library's dispatch thunks runs.
  Known evaluateDispatch(llvm::CallBase &Call);
  /// The same for a thunk, or its async function pointer, and a witness table.
  Known evaluateDispatch(const llvm::GlobalValue &Thunk, llvm::Value *Table);

private:
  /// A call whose callee is being looked into.
  struct Frame {
    llvm::CallBase &Call;
    const Frame *Caller;
  };

  Known valueOf(llvm::Value *V, const Frame *In, unsigned Lane = 0);
  Known constantOf(llvm::Constant &C);
  Known join(llvm::ArrayRef<llvm::Value *> Values, const Frame *In);
  Known loadedBy(llvm::LoadInst &Load, const Frame *In, unsigned Lane);
  Known read(llvm::Value *Pointer, int64_t Offset, int64_t Bytes,
             const Frame *In);
  Known objectIn(llvm::GlobalVariable &Variable);
  Known passedWord(llvm::CallBase &Call, unsigned Operand, unsigned Index,
                   const Frame *In);
  Known resultOf(llvm::CallBase &Call, const Frame *In);
  Known resultOfRuntime(llvm::StringRef Name, llvm::CallBase &Call,
                        const Frame *In);
  Known resultOfTuple(llvm::StringRef Count, llvm::CallBase &Call,
                      const Frame *In);
  Known instantiate(Address Descriptor,
                    llvm::function_ref<Known(unsigned)> Argument);
  bool isCache(llvm::Value *Pointer, const Frame *In);
  bool onlyFillsCaches(llvm::Function &F, const Frame &Inside);
  /// The value and its lane in each word. Null for one that is written twice.
  using StoredWords = std::map<int64_t, std::pair<llvm::Value *, unsigned>>;
  StoredWords storesTo(llvm::Instruction &Context) const;
  Known intern(ContextWords Words, Known::Kind Is);
  Known contextOf(llvm::Value *Function, llvm::Value *Context, unsigned Depth);

  TypeModel &Model;
  const Target &T = Model.target();
  ValueLayouts &Layouts;
  StableMap<Known> Given;
  std::set<ContextWords> Contexts;
  /// The steps left for the current question.
  unsigned Fuel = 0;
};

} // namespace xlto::swift

#endif
