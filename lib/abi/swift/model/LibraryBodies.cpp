// A binary Swift module holds the SIL of its inlinable functions, and swiftc
// compiles it as it would a .sib file. The result has the library's own symbols
// and conventions, but is written to be part of the library. So it is adapted
// to run outside: names reach descriptors through a cell, and a function that
// needs something which is neither exported nor free to copy loses its body.

#include "abi/swift/Async.h"
#include "abi/swift/Symbols.h"
#include "abi/swift/model/StandardLibrary.h"
#include "image/ConstantData.h"
#include "image/References.h"
#include "support/System.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

using Libraries = ArrayRef<const LibraryImage *>;

static bool isExported(const Value &G, Libraries Images) {
  return any_of(Images, [&](const LibraryImage *Image) {
    return static_cast<bool>(Image->exported(G.getName()));
  });
}

static Expected<std::string> compile(StringRef Compiler,
                                     const BinaryModule &From) {
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::string Input = Folder->file((From.Name + ".sib").str());
  if (std::error_code Failure = sys::fs::copy_file(From.Path, Input))
    return createFileError(From.Path, Failure);
  SmallVector<StringRef> Arguments{"-frontend", "-emit-bc", Input, "-o", "-"};
  Arguments.append({"-module-name", From.Name, "-target", From.Triple,
                    "-parse-stdlib", "-disable-objc-interop",
                    "-enable-library-evolution"});
  if (!From.Resources.empty())
    Arguments.append({"-resource-dir", From.Resources});
  // A compiler with assertions, as Debian's is, would stop in that pass, at the
  // symbols that are missing, and at globals with no name, which LTO gives one.
  Arguments.append(
      {"-Xllvm", "-sil-disable-pass=AlwaysEmitConformanceMetadataPreservation",
       "-validate-tbd-against-ir=none", "-lto=llvm-full"});
  // The SIL is optimized already, and the compiler crashes if it tries again.
  if (From.Name == "Swift") {
    Arguments.append(
        {"-disable-diagnostic-passes", "-Onone", "-disable-llvm-optzns"});
    return outputOf(Compiler, Arguments);
  }
  // The toolchain lacks a module that only the library's own code needs.
  std::string Map = Folder->file("module.modulemap");
  if (Error Failure = writeFile(Map, [](raw_ostream &OS) {
        OS << "module SwiftConcurrencyInternalShims {}\n";
      }))
    return Failure;
  // The diagnostic passes drop the hops that the library's own code lacks, and
  // LLVM's split the async functions.
  Arguments.append(
      {"-O", "-disable-sil-perf-optzns", "-I", sys::path::parent_path(Map)});
  return outputOf(Compiler, Arguments);
}

static void referThroughCells(GlobalVariable &Name) {
  constexpr uint64_t Direct = 1;
  constexpr uint64_t Indirect = 2;
  Module &M = *Name.getParent();
  DenseMap<int64_t, Constant *> Fields;
  forEachField(Name, [&](int64_t Offset, Constant *) {
    GlobalValue *Target = readRelativePointer({&Name, Offset}).start();
    if (!Target || readInteger({&Name, Offset - 1}, 1) != Direct)
      return;
    std::string CellName = ("got." + Target->getName()).str();
    Fields[Offset] = M.getOrInsertGlobal(CellName, Target->getType(), [&] {
      return new GlobalVariable(M, Target->getType(), /*isConstant=*/true,
                                GlobalValue::PrivateLinkage, Target, CellName);
    });
    Fields[Offset - 1] =
        ConstantInt::get(Type::getInt8Ty(M.getContext()), Indirect);
  });
  retargetFields(Name, Fields);
}

/// A program need not link libm, which most of LLVM's intrinsics for floating
/// point numbers may become calls to.
static bool isInEveryProgram(StringRef Name) {
  if (!Name.consume_front("llvm."))
    return is_contained(
        {"malloc", "free", "malloc_usable_size", "memcmp", "strlen"}, Name);
  bool IsForFloats = any_of(drop_begin(split(Name, '.')), [](StringRef Type) {
    Type.consume_front("v");
    Type = Type.drop_while(isDigit);
    return Type.consume_front("f") && all_of(Type, isDigit);
  });
  return !IsForFloats ||
         is_contained({"fabs", "copysign", "sqrt"}, Name.split('.').first);
}

/// Whether a program can neither link to `G` nor have a copy of its own.
static bool isOutOfReach(const GlobalValue &G, Libraries Images) {
  if (isExported(G, Images))
    return false;
  if (G.isDeclaration())
    return !isInEveryProgram(G.getName());
  // The runtime would not know a copy of a descriptor.
  return isa<GlobalAlias>(G) || G.hasExternalLinkage() || hasSuffix(G, "Mn") ||
         hasSuffix(G, "Mc");
}

/// The library's own function may lay its context out otherwise, so the size
/// that it exports does not fit a start that was inlined here.
static bool sizesInlinedContext(Instruction &I, Libraries Images) {
  auto *Call = dyn_cast<CallInst>(&I);
  auto *Pointer =
      dyn_cast_or_null<GlobalValue>(Call ? contextAllocatedBy(*Call) : nullptr);
  return Pointer && isExported(*Pointer, Images) && !isOnlyPassedOn(*Call);
}

static void dropWhatCannotBeCopied(Module &M, Libraries Images) {
  SetVector<Value *> Tainted;
  for (GlobalValue &G : M.global_values())
    if (isOutOfReach(G, Images) && !(isa<Function>(G) && !G.isDeclaration()))
      Tainted.insert(&G);
  SmallSetVector<Function *, 16> Dropped;
  for (Function &F : M)
    if (any_of(instructions(F), [&](Instruction &I) {
          return I.getOpcode() == Instruction::FRem ||
                 sizesInlinedContext(I, Images);
        })) {
      Dropped.insert(&F);
      if (!isExported(F, Images))
        Tainted.insert(&F);
    }
  for (size_t At = 0; At < Tainted.size(); ++At)
    for (User *By : Tainted[At]->users()) {
      if (auto *I = dyn_cast<Instruction>(By)) {
        By = I->getFunction();
        Dropped.insert(I->getFunction());
      }
      if (!isExported(*By, Images))
        Tainted.insert(By);
    }
  for (Function *F : Dropped) {
    F->deleteBody();
    F->setComdat(nullptr);
  }
}

/// Each link pays for reading the data, so records and reflection data go
/// unless code needs them.
static void dropUnusedRecords(Module &M) {
  for (bool HasDropped = true; std::exchange(HasDropped, false);)
    for (GlobalVariable &G : make_early_inc_range(M.globals())) {
      if (sectionOf(G) == Section::Ordinary || !G.isDiscardableIfUnused())
        continue;
      // A relative pointer mentions the global that holds it.
      bool IsUsed = false;
      forEachUser(G, [&](const GlobalValue &By) { IsUsed |= &By != &G; });
      if (!IsUsed) {
        G.replaceAllUsesWith(PoisonValue::get(G.getType()));
        G.eraseFromParent();
        HasDropped = true;
      }
    }
}

Error swift::emitLibraryBodies(StringRef Compiler, const BinaryModule &From,
                               Libraries Images, raw_ostream &Out) {
  Expected<std::string> Bitcode = compile(Compiler, From);
  if (!Bitcode)
    return Bitcode.takeError();
  LLVMContext Context;
  auto Parsed = parseBitcodeFile({*Bitcode, From.Path}, Context);
  if (!Parsed)
    return Parsed.takeError();
  Module &M = **Parsed;

  removeFromUsedLists(M, [](Constant *) { return true; });
  for (GlobalVariable &G : make_early_inc_range(M.globals())) {
    if (G.getSection() == "swift5_typeref")
      referThroughCells(G);
    // Only debuggers read what a closure captures.
    if (G.getSection() == "swift5_capture")
      G.replaceUsesWithIf(
          Constant::getNullValue(G.getType()),
          [](Use &Operand) { return isa<ConstantStruct>(Operand.getUser()); });
  }
  dropWhatCannotBeCopied(M, Images);
  dropUnusedRecords(M);
  if (verifyModule(M))
    return createStringError(Compiler + " wrote bitcode that is not valid");
  WriteBitcodeToFile(M, Out);
  return Error::success();
}
