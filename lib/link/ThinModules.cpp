// A thin module is an ordinary one with a summary attached, so writing it again
// without the summary makes it a full one.
//
// Modules that link side by side may still not merge: their flags can
// conflict, and their assembly can define the same local label. Then all stay
// thin, since LLVM's devirtualization of thin modules trusts that it has the
// summaries of them all. Only Swift's become full even so: it has no part in
// that, and needs the repairs that the merged module gets.

#include "link/ThinModules.h"
#include "abi/swift/Dialect.h"
#include "merge/Mergeable.h"
#include "support/Cache.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Parallel.h"

using namespace llvm;
using namespace xlto;

static bool hasModule(const lto::InputFile &File, bool BitcodeLTOInfo::*That) {
  auto Modules = expectedToOptional(getBitcodeModuleList(File.getFileBuffer()));
  return Modules && any_of(*Modules, [&](BitcodeModule &Each) {
           auto Info = expectedToOptional(Each.getLTOInfo());
           return Info && *Info.*That;
         });
}

bool xlto::isThin(const lto::InputFile &File) {
  return hasModule(File, &BitcodeLTOInfo::IsThinLTO);
}

namespace {

/// What could keep a file from merging with others.
struct Demands {
  /// Each module flag, with as much of it as must be equal everywhere.
  std::vector<std::pair<std::string, std::string>> Flags;
  bool DefinesInAssembly = false;
  bool HasSwift = false;
};

} // namespace

static void collectDemands(const Module &M, Demands &Out) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  for (const Module::ModuleFlagEntry &Flag : Flags) {
    std::string Demand = std::to_string(Flag.Behavior);
    raw_string_ostream OS(Demand);
    if (Flag.Behavior <= Module::Override && !isa<MDNode>(Flag.Val))
      Flag.Val->print(OS);
    Out.Flags.emplace_back(Flag.Key->getString(), Demand);
  }
  Out.HasSwift |= swift::containsSwift(M);
  StringRef Assembly = M.getModuleInlineAsm();
  Out.DefinesInAssembly |=
      Assembly.contains(':') || Assembly.contains(".macro");
}

/// lld calls a member `lib.a(member.o at 8)`. These are the same in every link.
static bool isOfRustsLibrary(StringRef Name) {
  StringRef Member = Name.rsplit('(').second;
  return Member.contains(".rcgu.o") &&
         is_contained({"std", "core", "alloc"}, Member.split('-').first);
}

/// Raise this with any change to what `writeFull` writes.
static constexpr unsigned FullVersion = 1;

static Error writeFull(MemoryBufferRef File, const Triple &Target,
                       bool StripsDebugInfo, raw_ostream &OS) {
  auto InFile = getBitcodeModuleList(File);
  if (!InFile)
    return InFile.takeError();
  LLVMContext Context;
  SmallVector<std::unique_ptr<Module>, 2> Modules;
  SmallString<0> Bytes;
  BitcodeWriter Writer(Bytes);
  for (BitcodeModule &Each : *InFile) {
    if (Error Failure =
            Each.parseModule(Context).moveInto(Modules.emplace_back()))
      return Failure;
    makeMergeable(*Modules.back(), Target);
    // Most of Rust's standard library is debug information.
    if (StripsDebugInfo)
      StripDebugInfo(*Modules.back());
    Writer.writeModule(*Modules.back());
  }
  Writer.writeSymtab();
  Writer.writeStrtab();
  OS << Bytes;
  return Error::success();
}

/// Writes the file to `Full` without its summary, if it is thin. LLVM refuses
/// type tests if only some modules say that they are split, and a summary is
/// where they say it, so those that do lose theirs too.
static Error examine(const lto::InputFile &File, const Triple &Target,
                     bool StripsDebugInfo, std::unique_ptr<MemoryBuffer> &Full,
                     Demands &Out) {
  MemoryBufferRef Bytes = File.getFileBuffer();
  if (isThin(File) || hasModule(File, &BitcodeLTOInfo::EnableSplitLTOUnit)) {
    auto Write = [&](raw_ostream &OS) {
      return writeFull(Bytes, Target, StripsDebugInfo, OS);
    };
    auto Made = isOfRustsLibrary(File.getName())
                    ? cached(formatv("full-{0}-{1}-{2}-{3}", FullVersion,
                                     LLVM_VERSION_STRING,
                                     digestOf(Target.str() +
                                              (StripsDebugInfo ? "" : " -g")),
                                     digestOf(Bytes.getBuffer()))
                                 .str(),
                             Write)
                    : uncached(Write);
    if (Error Failure = std::move(Made).moveInto(Full))
      return Failure;
    Bytes = *Full;
  }
  auto InFile = getBitcodeModuleList(Bytes);
  if (!InFile)
    return InFile.takeError();
  LLVMContext Context;
  for (BitcodeModule &Each : *InFile) {
    auto M = Each.getLazyModule(Context, /*ShouldLazyLoadMetadata=*/true,
                                /*IsImporting=*/true);
    if (!M)
      return M.takeError();
    if (Error Failure = (*M)->materializeMetadata())
      return Failure;
    collectDemands(**M, Out);
  }
  return Error::success();
}

static bool canMerge(ArrayRef<Demands> All) {
  StringMap<StringRef> Flags;
  for (const Demands &File : All)
    for (const auto &[Key, Demand] : File.Flags)
      if (Flags.try_emplace(Key, Demand).first->second != Demand)
        return false;
  return count_if(All, [](const Demands &D) { return D.DefinesInAssembly; }) <=
         1;
}

static bool haveSameSymbols(const lto::InputFile &A, const lto::InputFile &B) {
  return equal(A.symbols(), B.symbols(), [](const auto &X, const auto &Y) {
    return X.getName() == Y.getName();
  });
}

Error ThinModules::makeFull(MutableArrayRef<BitcodeInput> Inputs,
                            bool StripsDebugInfo) {
  if (none_of(Inputs, [](BitcodeInput &Input) { return isThin(*Input.File); }))
    return Error::success();

  Triple Target(Inputs.front().File->getTargetTriple());
  DeferredVerification UntilMerged;
  Buffers.resize(Inputs.size());
  std::vector<Demands> All(Inputs.size());
  if (Error Failure = parallelForEachError(seq(Inputs.size()), [&](size_t At) {
        const lto::InputFile &File = *Inputs[At].File;
        Error Failure =
            examine(File, Target, StripsDebugInfo, Buffers[At], All[At]);
        return Failure ? createFileError(File.getName(), std::move(Failure))
                       : Error::success();
      }))
    return Failure;
  if (!canMerge(All)) {
    for (auto [Buffer, File] : zip(Buffers, All))
      if (Buffer && !File.HasSwift) {
        Buffer.reset();
        File = {};
      }
    if (!canMerge(All))
      return Error::success();
  }

  std::vector<std::unique_ptr<lto::InputFile>> Full(Inputs.size());
  for (auto [Input, Buffer, Replacement] : zip(Inputs, Buffers, Full)) {
    if (!Buffer)
      continue;
    MemoryBufferRef Bytes(Buffer->getBuffer(), Input.File->getName());
    if (Error Failure = lto::InputFile::create(Bytes).moveInto(Replacement))
      return createFileError(Input.File->getName(), std::move(Failure));
    if (!haveSameSymbols(*Input.File, *Replacement))
      return Error::success();
  }
  for (auto [Input, Replacement] : zip(Inputs, Full))
    if (Replacement)
      Originals.push_back(std::exchange(Input.File, std::move(Replacement)));
  return Error::success();
}
