// lld has no plug-in interface that shows symbol resolutions, but it is a
// static library that calls LLVM through a handful of functions. xlto is linked
// with --wrap for those (see lib/CMakeLists.txt), so the calls come here.
//
// lld thus runs once, on the user's own command line. Its symbol table, with
// every visibility, version and archive, is never rebuilt and cannot go wrong.

#include "link/Lld.h"
#include "link/ObjectCache.h"
#include "link/Reproducer.h"
#include "lld/Common/ErrorHandler.h"
#include "merge/Mergeable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/LTO/Config.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/SaveAndRestore.h"
#include <sys/mman.h>

using namespace llvm;
using namespace xlto;

namespace {

struct Link {
  LinkPhases *Steps = nullptr;
  const LinkHooks *Hooks = nullptr;
  std::string Output;
  std::vector<MemoryBufferRef> Files;
  StringSet<> Paths;
  std::vector<BitcodeInput> Inputs;
  std::vector<std::pair<std::string, MemoryBufferRef>> Added;
  DenseMap<const char *, SmallVector<object::WasmObjectFile *, 1>> Parsed;
  bool IsInHook = false;
  bool IsResolved = false;
  bool HasFailed = false;
  /// A hook can only stop LTO, and cannot say why.
  std::string HookFailure;
  std::optional<Backend> Lto;
};

// LTO keeps its settings private, but an explicit instantiation may name them.
// NOLINTBEGIN(llvm-prefer-static-over-anonymous-namespace): friends.
lto::Config &settingsOf(lto::LTO &Owner);
template <lto::Config lto::LTO::*Member> struct SettingsAccess {
  friend lto::Config &settingsOf(lto::LTO &Owner) { return Owner.*Member; }
};
template struct SettingsAccess<&lto::LTO::Conf>;

/// LTO merges a module at once, unless it has a summary. Then it waits.
using Modules = SmallVector<Module *, 2>;
Modules mergedAndWaiting(lto::LTO &Owner, size_t &SeenWaiting);
template <auto Member> struct ModuleAccess {
  friend Modules mergedAndWaiting(lto::LTO &Owner, size_t &SeenWaiting) {
    auto &State = Owner.*Member;
    Modules Result{State.CombinedModule.get()};
    while (SeenWaiting < State.ModsWithSummaries.size())
      Result.push_back(State.ModsWithSummaries[SeenWaiting++].M.get());
    return Result;
  }
};
template struct ModuleAccess<&lto::LTO::RegularLTO>;
// NOLINTEND(llvm-prefer-static-over-anonymous-namespace)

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
using ParsedFile = Expected<std::unique_ptr<object::Binary>>;
using CreatedFile = Expected<std::unique_ptr<FileOutputBuffer>>;

XLTO_WRAP(OpenedFile, GetFile,
          (const Twine &, bool, bool, bool, std::optional<Align>),
          XLTO_GET_FILE_SYMBOL);
XLTO_WRAP(ParsedFile, CreateBinary, (MemoryBufferRef, LLVMContext *, bool),
          XLTO_CREATE_BINARY_SYMBOL);
XLTO_WRAP(CreatedFile, CreateOutput, (StringRef, size_t, unsigned),
          XLTO_CREATE_OUTPUT_SYMBOL);
XLTO_WRAP(void, Construct,
          (lto::LTO *, lto::Config, lto::ThinBackend, unsigned,
           lto::LTO::LTOKind),
          XLTO_CONSTRUCT_SYMBOL);
// With a distributor, lld makes an object of a subclass.
XLTO_WRAP(void, ConstructBase,
          (lto::LTO *, lto::Config, lto::ThinBackend, unsigned,
           lto::LTO::LTOKind),
          XLTO_CONSTRUCT_BASE_SYMBOL);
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
  if (!File || !L.Hooks || L.IsResolved || L.IsInHook)
    return File;
  SaveAndRestore Nested(L.IsInHook, true);
  // lld would archive the replacement.
  addToReproducer(Path, (*File)->getBuffer());
  if (auto Replacement = L.Hooks->Open(**File))
    File = std::move(Replacement);
  // lld keeps each of its inputs open until the link ends, and opens a library
  // again for each module that depends on it.
  if (L.Paths.insert((*File)->getBufferIdentifier()).second)
    L.Files.push_back((*File)->getMemBufferRef());
  return File;
}

namespace {

/// wasm-ld reads an object once to learn its kind, and then once to keep, each
/// time that its archive is named.
struct ListedWasmObject : object::WasmObjectFile {
  ListedWasmObject(MemoryBufferRef Bytes, Error &Failure)
      : WasmObjectFile(Bytes, Failure) {
    currentLink().Parsed[Bytes.getBufferStart()].push_back(this);
  }
  ~ListedWasmObject() override {
    erase(currentLink().Parsed[getData().begin()], this);
  }
};

} // namespace

ParsedFile wrapCreateBinary(MemoryBufferRef Bytes, LLVMContext *Context,
                            bool ReadsContents) {
  if (identify_magic(Bytes.getBuffer()) != file_magic::wasm_object)
    return realCreateBinary(Bytes, Context, ReadsContents);
  Error Failure = Error::success();
  auto File = std::make_unique<ListedWasmObject>(Bytes, Failure);
  if (Failure)
    return Failure;
  return File;
}

ArrayRef<object::WasmObjectFile *> xlto::parsedByLld(StringRef Bytes) {
  return currentLink().Parsed[Bytes.begin()];
}

/// lld writes through a mapping of a sparse file, so a full disk would look
/// like a crash. Claiming the pages first makes it an error.
CreatedFile wrapCreateOutput(StringRef Path, size_t Size, unsigned Flags) {
  // lld tries its paths out first, and an import library may follow.
  if (Link &L = currentLink(); L.IsResolved && L.Output.empty())
    L.Output = Path;
  CreatedFile File = realCreateOutput(Path, Size, Flags);
  if (File && madvise((*File)->getBufferStart(), Size, MADV_POPULATE_WRITE) &&
      errno == EFAULT)
    return errorCodeToError(
        std::make_error_code(std::errc::no_space_on_device));
  return File;
}

/// Returns whether LTO should go on.
template <typename Stop> static bool reachFromHook(Stop &&At) {
  Link &L = currentLink();
  L.HookFailure += toString(L.Steps->reach(&At));
  return L.HookFailure.empty();
}

static void addHooks(lto::Config &Settings) {
  constexpr unsigned MergedTask = 0;
  Link &L = currentLink();
  prepend(Settings.PreOptModuleHook, [](unsigned Task, Module &M) {
    if (Task == MergedTask)
      UsedLists::join(M);
    return true;
  });
  prepend(Settings.PostInternalizeModuleHook, [&](unsigned Task, Module &M) {
    return Task != MergedTask || reachFromHook(Merged{M, Settings});
  });
  prepend(Settings.PostOptModuleHook, [&](unsigned Task, Module &M) {
    if (Task != MergedTask)
      L.Hooks->Finish(M);
    return Task != MergedTask || reachFromHook(Optimized{M});
  });
  prepend(Settings.PreCodeGenModuleHook, [&](unsigned Task, Module &M) {
    Compiling At{M, *L.Lto};
    return Task != MergedTask || (reachFromHook(At) && !At.IsDone);
  });
}

void wrapConstructBase(lto::LTO *Self, lto::Config Settings,
                       lto::ThinBackend Engine, unsigned Partitions,
                       lto::LTO::LTOKind) {
  // As swiftc does. Only Darwin's unwinders know of the mark.
  Settings.Options.SwiftAsyncFramePointer = SwiftAsyncFramePointerMode::Never;
  // The unified modes refuse thin modules that were rewritten as full ones.
  realConstructBase(Self, std::move(Settings), Engine, Partitions,
                    lto::LTO::LTOK_Default);
  addHooks(settingsOf(*Self));
  currentLink().Lto.emplace(settingsOf(*Self), std::move(Engine));
}

void wrapConstruct(lto::LTO *Self, lto::Config Settings,
                   lto::ThinBackend Engine, unsigned Partitions,
                   lto::LTO::LTOKind Kind) {
  wrapConstructBase(Self, std::move(Settings), std::move(Engine), Partitions,
                    Kind);
}

Error wrapAdd(lto::LTO *, std::unique_ptr<lto::InputFile> File,
              ArrayRef<lto::SymbolResolution> Resolutions) {
  currentLink().Inputs.push_back({std::move(File), Resolutions.vec()});
  return Error::success();
}

static Error addInputs(lto::LTO *Self, Link &L) {
  Resolved At{L.Files, L.Inputs};
  if (Error Failure = L.Steps->reach(&At))
    return Failure;
  UsedLists Lists;
  size_t SeenWaiting = 0;
  for (BitcodeInput &Input : L.Inputs) {
    std::string Name = Input.File->getName().str();
    L.Added.emplace_back(Name, Input.File->getFileBuffer());
    if (Error Failure = realAdd(Self, std::move(Input.File), Input.Resolutions))
      return createStringError(Name + ": " + toString(std::move(Failure)));
    for (Module *M : mergedAndWaiting(*Self, SeenWaiting))
      Lists.setAside(*M);
  }
  return Error::success();
}

/// lld asks this once, when it has added the last input.
unsigned wrapGetMaxTasks(lto::LTO *Self) {
  Link &L = currentLink();
  if (std::exchange(L.IsResolved, true))
    return realGetMaxTasks(Self);
  Error Failure = addInputs(Self, L);
  // With no bitcode, LTO does not run.
  if (Generated Nothing; !Failure && L.Inputs.empty())
    Failure = L.Steps->reach(&Nothing);
  if (Failure) {
    lld::error(toString(std::move(Failure)));
    L.HasFailed = true;
  }
  L.Lto->FirstSpareTask = realGetMaxTasks(Self);
  // --lto-obj-path writes a file for each task, even an idle one.
  return L.Lto->FirstSpareTask +
         (L.Lto->Settings.AlwaysEmitRegularLTOObj ? 0 : SpareTasks);
}

static bool isValid(MemoryBufferRef Bitcode) {
  DeferredVerification UntilBelow;
  LLVMContext Context;
  auto InFile = expectedToOptional(getBitcodeModuleList(Bitcode));
  return InFile && all_of(*InFile, [&](BitcodeModule &Each) {
           auto M = expectedToOptional(Each.parseModule(Context));
           return M && !verifyModule(**M);
         });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): LLVM's signature.
Error wrapRun(lto::LTO *Self, AddStreamFn AddStream, FileCache Cache) {
  Link &L = currentLink();
  if (L.HasFailed || L.Inputs.empty())
    return Error::success();
  Backend &Lto = *L.Lto;
  std::vector<std::string> Objects(Lto.FirstSpareTask + SpareTasks);
  std::vector<std::string> Names(Objects.size());
  Lto.AddStream = [&](unsigned Task, const Twine &Module) {
    // lld knows the merged module by this name.
    std::string Name = Task < Lto.FirstSpareTask ? Module.str() : "ld-temp.o";
    return collectObject([&, Task, Name](StringRef Bytes) {
      Objects[Task] = Bytes;
      Names[Task] = Name;
      return Error::success();
    });
  };
  if (Cache.isValid())
    Lto.Cache = objectCache(Cache.getCacheDirectoryPath(), Lto.Settings,
                            L.Hooks->CacheSalt, Lto.AddStream);

  Error Failure = realRun(Self, Lto.AddStream, Lto.Cache);
  if (!Failure && !L.HookFailure.empty())
    Failure = createStringError(L.HookFailure);
  if (!Failure) {
    Generated At{Objects};
    Failure = L.Steps->reach(&At);
    for (auto [Task, Name, Bytes] : enumerate(Names, Objects))
      if (!Failure && !Bytes.empty())
        Failure = addObject(AddStream, Task, Name, std::exchange(Bytes, {}));
    return Failure;
  }
  // LTO reads function bodies late, and by then does not say whose they are.
  for (const auto &[Name, Bytes] : L.Added)
    if (!isValid(Bytes))
      return createStringError(Name + ": " + toString(std::move(Failure)));
  return Failure;
}

void xlto::runLld(const Flavor &Driver, ArrayRef<const char *> Arguments,
                  LinkPhases &Steps, const LinkHooks &Hooks) {
  currentLink().Steps = &Steps;
  currentLink().Hooks = &Hooks;
  SmallVector<const char *> CommandLine{"ld.xlto"};
  append_range(CommandLine, Arguments);
  if (!Driver.Link(CommandLine, outs(), errs(), /*exitEarly=*/true,
                   /*disableOutput=*/false))
    return;
  Written At{currentLink().Output};
  if (Error Failure = Steps.reach(&At))
    lld::error(toString(std::move(Failure)));
}
