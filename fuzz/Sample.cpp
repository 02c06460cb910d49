#include "fuzz/Sample.h"
#include "fuzz/Fuzz.h"
#include "llvm/IR/Constants.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

static std::string besideFuzzer(StringRef Name) {
  std::string Fuzzer = sys::fs::getMainExecutable("", nullptr);
  return (sys::path::parent_path(Fuzzer) + "/" + Name).str();
}

static std::unique_ptr<Module> readSample(LLVMContext &Context) {
  SMDiagnostic Problem;
  auto M = parseIRFile(besideFuzzer("sample.bc"), Problem, Context);
  require(M != nullptr, "fuzz/run has made sample.bc");
  return M;
}

Sample::Sample()
    : M(readSample(Context)),
      Library(besideFuzzer("libswiftCore.so"), *M,
              [](const Twine &Why) { reportFatalUsageError(Why); }),
      Data(*M, Library), Unchanged(*M) {
  for (GlobalVariable &G : M->globals())
    if (G.hasInitializer() && !G.getName().starts_with("llvm."))
      Constants.push_back(&G);
}

Sample &Sample::get() {
  // A context never frees a constant, so it is replaced now and then.
  constexpr unsigned InputsPerContext = 20000;
  static std::optional<Sample> Current;
  static unsigned Inputs = 0;
  if (Inputs++ % InputsPerContext == 0)
    Current.emplace();
  return *Current;
}

Constant *Sample::absolute(Address Target) {
  return ConstantExpr::getGetElementPtr(
      Type::getInt8Ty(Context), Target.Base,
      ConstantInt::get(Type::getInt64Ty(Context), Target.Offset));
}

Constant *Sample::relative(Address Field, Address Target) {
  auto Number = [&](Address At) {
    return ConstantExpr::getPtrToInt(absolute(At), Type::getInt64Ty(Context));
  };
  return ConstantExpr::getTrunc(
      ConstantExpr::getSub(Number(Target), Number(Field)),
      Type::getInt32Ty(Context));
}

void xlto::askAbout(const ConcreteType *Type, TypeModel &Model,
                    ValueLayouts &Layouts) {
  if (!Type)
    return;
  if (const ValueLayout *L = Layouts.of(Type))
    require(L->stride() >= L->Size, "a value fits in its stride");
  for (int64_t Offset : {16, 24, 32, 56, 80, 88, 96, 104})
    for (uint64_t Bytes : {4, 8})
      readRuntimeData({Known::Metadata, Type}, Offset, Bytes, Model, Layouts);
}

const ConcreteType *xlto::instantiate(Address Descriptor,
                                      const ConcreteType *Argument,
                                      TypeModel &Model) {
  const TypeDecl *Decl = Model.declarations().type(Descriptor);
  return Model.nominal(Decl,
                       std::vector(Decl ? Decl->NumParameters : 0, Argument));
}
