// lld has no plug-in interface that shows symbol resolutions, but it is a
// static library that calls LLVM through a handful of functions. xlto is linked
// with --wrap for those (see lib/CMakeLists.txt), so the calls come here.
//
// lld thus runs once, on the user's own command line. Its symbol table, with
// every visibility, version and archive, is never rebuilt and cannot go wrong.

#include "link/Lld.h"
#include "link/Mergeable.h"
#include "lld/Common/Driver.h"
#include "lld/Common/ErrorHandler.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Verifier.h"
#include "llvm/LTO/Config.h"
#include "llvm/Support/SaveAndRestore.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;
using namespace xlto;

namespace {

struct Link {
  LinkObserver *Observer = nullptr;
  std::vector<MemoryBufferRef> Files;
  StringSet<> Paths;
  std::vector<BitcodeInput> Inputs;
  std::vector<std::pair<std::string, MemoryBufferRef>> Added;
  bool IsInObserver = false;
  bool IsResolved = false;
  bool HasFailed = false;
  std::string MergeFailure;
};

} // namespace

static Link &currentLink() {
  static Link Current;
  return Current;
}

/// Runs `Step` ahead of a hook that lld may have set, as for --save-temps.
static void prepend(lto::Config::ModuleHookFn &Hook,
                    std::function<bool(unsigned, Module &)> Step) {
  Hook = [Step = std::move(Step), Next = std::move(Hook)](unsigned Task,
                                                          const Module &M) {
    // LTO owns the module, and holds no analysis of it between its stages.
    return Step(Task, const_cast<Module &>(M)) && (!Next || Next(Task, M));
  };
}

using OpenedFile = ErrorOr<std::unique_ptr<MemoryBuffer>>;

// Declares both sides of a wrapped function. In the Itanium ABI a method is a
// function that takes the object first.
#define XLTO_WRAP(Result, Name, Parameters, Symbol)                            \
  Result real##Name Parameters asm("__real_" Symbol);                          \
  Result wrap##Name Parameters asm("__wrap_" Symbol)

XLTO_WRAP(OpenedFile, GetFile,
          (const Twine &, bool, bool, bool, std::optional<Align>),
          XLTO_GET_FILE_SYMBOL);
XLTO_WRAP(void, Construct,
          (lto::LTO *, lto::Config, lto::ThinBackend, unsigned,
           lto::LTO::LTOKind),
          XLTO_CONSTRUCT_SYMBOL);
XLTO_WRAP(Error, Add,
          (lto::LTO *, std::unique_ptr<lto::InputFile>,
           ArrayRef<lto::SymbolResolution>),
          XLTO_ADD_SYMBOL);
XLTO_WRAP(unsigned, GetMaxTasks, (lto::LTO *), XLTO_GET_MAX_TASKS_SYMBOL);
XLTO_WRAP(Error, Run, (lto::LTO *, AddStreamFn, FileCache), XLTO_RUN_SYMBOL);

OpenedFile wrapGetFile(const Twine &Path, bool IsText, bool NeedsTerminator,
                       bool IsVolatile, std::optional<Align> Alignment) {
  OpenedFile File =
      realGetFile(Path, IsText, NeedsTerminator, IsVolatile, Alignment);
  Link &L = currentLink();
  if (!File || !L.Observer || L.IsResolved || L.IsInObserver)
    return File;
  SaveAndRestore Nested(L.IsInObserver, true);
  if (auto Replacement = L.Observer->opened(**File))
    File = std::move(Replacement);
  // lld keeps each of its inputs open until the link ends, and opens a library
  // again for each module that depends on it.
  if (L.Paths.insert((*File)->getBufferIdentifier()).second)
    L.Files.push_back((*File)->getMemBufferRef());
  return File;
}

void wrapConstruct(lto::LTO *Self, lto::Config Config, lto::ThinBackend Backend,
                   unsigned Partitions, lto::LTO::LTOKind) {
  prepend(Config.PostInternalizeModuleHook, [](unsigned Task, Module &M) {
    Link &L = currentLink();
    if (Error Failure = Task == 0 ? L.Observer->merged(M) : Error::success()) {
      L.MergeFailure = toString(std::move(Failure));
      return false;
    }
    return true;
  });
  prepend(Config.PostOptModuleHook, [](unsigned Task, Module &M) {
    currentLink().Observer->optimized(M, /*IsMerged=*/Task == 0);
    return true;
  });
  // The unified modes refuse thin modules that were rewritten as full ones.
  realConstruct(Self, std::move(Config), std::move(Backend), Partitions,
                lto::LTO::LTOK_Default);
}

Error wrapAdd(lto::LTO *, std::unique_ptr<lto::InputFile> File,
              ArrayRef<lto::SymbolResolution> Resolutions) {
  currentLink().Inputs.push_back({std::move(File), Resolutions.vec()});
  return Error::success();
}

static Error addInputs(lto::LTO *Self, Link &L) {
  if (Error Failure = L.Observer->resolved(L.Files, L.Inputs))
    return Failure;
  for (BitcodeInput &Input : L.Inputs) {
    std::string Name = Input.File->getName().str();
    L.Added.emplace_back(Name, Input.File->getFileBuffer());
    if (Error Failure = realAdd(Self, std::move(Input.File), Input.Resolutions))
      return createStringError(Name + ": " + toString(std::move(Failure)));
  }
  return Error::success();
}

/// lld asks this once, when it has added the last input.
unsigned wrapGetMaxTasks(lto::LTO *Self) {
  Link &L = currentLink();
  if (std::exchange(L.IsResolved, true))
    return realGetMaxTasks(Self);
  if (Error Failure = addInputs(Self, L)) {
    lld::error(toString(std::move(Failure)));
    L.HasFailed = true;
  } else if (L.Inputs.empty()) {
    // lld will not run LTO.
    L.Observer->generated({}, /*IsComplete=*/true);
  }
  return realGetMaxTasks(Self);
}

static bool isValid(MemoryBufferRef Bitcode) {
  DeferredVerification UntilBelow;
  LLVMContext Context;
  auto Parts = expectedToOptional(getBitcodeModuleList(Bitcode));
  return Parts && all_of(*Parts, [&](BitcodeModule &Part) {
           auto M = expectedToOptional(Part.parseModule(Context));
           return M && !verifyModule(**M);
         });
}

namespace {

/// Keeps a copy of an object that goes to lld.
class CopyingStream : public CachedFileStream {
public:
  CopyingStream(std::unique_ptr<CachedFileStream> Next, SmallString<0> &Copy)
      : CachedFileStream(std::make_unique<raw_svector_ostream>(Copy),
                         Next->ObjectPathName),
        Next(std::move(Next)), Copy(Copy) {}

  Error commit() override {
    *Next->OS << Copy;
    return joinErrors(Next->commit(), CachedFileStream::commit());
  }

private:
  std::unique_ptr<CachedFileStream> Next;
  SmallString<0> &Copy;
};

} // namespace

Error wrapRun(lto::LTO *Self, AddStreamFn AddStream, FileCache Cache) {
  if (currentLink().HasFailed)
    return Error::success();
  std::vector<SmallString<0>> Objects(realGetMaxTasks(Self));
  auto AddCopy =
      [&](unsigned Task,
          const Twine &Name) -> Expected<std::unique_ptr<CachedFileStream>> {
    auto Next = AddStream(Task, Name);
    if (!Next)
      return Next;
    return std::make_unique<CopyingStream>(std::move(*Next), Objects[Task]);
  };
  bool HasCache = Cache.isValid();
  Error Failure = realRun(Self, AddCopy, std::move(Cache));
  if (!Failure && !currentLink().MergeFailure.empty())
    Failure = createStringError(currentLink().MergeFailure);
  if (!Failure) {
    SmallVector<StringRef> Made;
    copy_if(Objects, std::back_inserter(Made),
            [](StringRef Bytes) { return !Bytes.empty(); });
    currentLink().Observer->generated(Made, !HasCache ||
                                                Made.size() == Objects.size());
    return Failure;
  }
  // LTO reads function bodies late, and by then does not say whose they are.
  for (const auto &[Name, Bytes] : currentLink().Added)
    if (!isValid(Bytes))
      return createStringError(Name + ": " + toString(std::move(Failure)));
  return Failure;
}

bool xlto::runLld(ArrayRef<const char *> Arguments, LinkObserver &Observer) {
  currentLink().Observer = &Observer;
  SmallVector<const char *> CommandLine{"ld.xlto"};
  append_range(CommandLine, Arguments);
  return lld::elf::link(CommandLine, outs(), errs(), /*exitEarly=*/true,
                        /*disableOutput=*/false);
}
