#include "tools/RuntimeLibraries.h"
#include "abi/rust/Vtables.h"
#include "abi/swift/Symbols.h"
#include "object/Object.h"
#include "support/System.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Object/SymbolicFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace xlto;

namespace {

struct Languages {
  bool Swift = false;
  bool Cxx = false;
  bool Rust = false;
  /// Whether the inputs hold Rust's standard library, as a staticlib does.
  bool HasRustRuntime = false;
};

} // namespace

static void noteSymbol(StringRef Name, bool IsDefined, Languages &Found) {
  if (Name.contains("rust_eh_personality"))
    Found.HasRustRuntime |= IsDefined;
  // Every Swift module defines this, even one that calls nothing.
  Found.Swift |= Name == swift::symbol::ReflectionVersion;
  if (IsDefined)
    return;
  bool IsRust = rust::isMangled(Name) || Name.starts_with("rust_");
  Found.Rust |= IsRust;
  Found.Swift |= swift::isMangled(Name) || swift::isEntryPoint(Name);
  Found.Cxx |=
      !IsRust && (Name.starts_with("_Z") || Name.starts_with("__cxa_") ||
                  Name.starts_with("__gxx_"));
}

/// Whatever cannot be read here is left for the linker to report.
static void noteFile(MemoryBufferRef File, Languages &Found) {
  LLVMContext Context;
  auto Object = expectedToOptional(object::SymbolicFile::createSymbolicFile(
      File, file_magic::unknown, &Context));
  if (!Object)
    return;
  for (object::BasicSymbolRef Symbol : (*Object)->symbols()) {
    std::string Name;
    raw_string_ostream OS(Name);
    auto Flags = expectedToOptional(Symbol.getFlags());
    if (errorToBool(Symbol.printName(OS)) || !Flags)
      continue;
    noteSymbol(Name, !(*Flags & object::BasicSymbolRef::SF_Undefined), Found);
  }
}

static void addSearchPath(StringRef Folder, RuntimeLibraries &Out) {
  Out.After.insert(Out.After.end(),
                   {"-L", Folder.str(), "-rpath", Folder.str()});
}

static Error addSwift(RuntimeLibraries &Out) {
  Expected<std::string> Text = outputOf("swiftc", {"-print-target-info"});
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Info = json::parse(*Text);
  if (!Info)
    return Info.takeError();
  std::vector<std::string> Folders;
  std::string Architecture;
  json::Path::Root Root("swiftc -print-target-info");
  json::Object *Top = Info->getAsObject();
  if (!Top ||
      !json::ObjectMapper((*Top)["paths"], Root)
           .map("runtimeLibraryPaths", Folders) ||
      !json::ObjectMapper((*Top)["target"], Root).map("arch", Architecture) ||
      Folders.empty())
    return createStringError("swiftc does not say where its runtime is");
  Out.Before.push_back(Folders.front() + "/" + Architecture + "/" +
                       swift::library::StartFile.str());
  addSearchPath(Folders.front(), Out);
  Out.After.emplace_back("-lswiftCore");
  return Error::success();
}

/// The shared std is the only form that has the allocator glue, which rustc
/// otherwise generates when it links.
static Error addRust(RuntimeLibraries &Out) {
  Expected<std::string> Text = outputOf("rustc", {"--print", "target-libdir"});
  if (!Text)
    return Text.takeError();
  StringRef Folder = StringRef(*Text).trim();
  std::error_code Failure;
  for (sys::fs::directory_iterator At(Folder, Failure), End;
       !Failure && At != End; At.increment(Failure)) {
    StringRef Name = sys::path::filename(At->path());
    if ((Name.starts_with("libstd-") && Name.ends_with(".so")) ||
        (Name.starts_with("libcompiler_builtins-") && Name.ends_with(".rlib")))
      Out.After.push_back(At->path());
  }
  addSearchPath(Folder, Out);
  return Failure ? createFileError(Folder, Failure) : Error::success();
}

Expected<RuntimeLibraries>
xlto::findRuntimeLibraries(ArrayRef<std::string> Inputs) {
  Languages Found;
  for (const std::string &Path : Inputs) {
    auto File = MemoryBuffer::getFile(Path);
    if (!File)
      return createFileError(Path, File.getError());
    native::forEachMember(
        **File, [&](MemoryBufferRef Member) { noteFile(Member, Found); });
  }

  RuntimeLibraries Out;
  if (Found.Cxx)
    Out.Driver.emplace_back("--driver-mode=g++");
  if (Found.Swift)
    if (Error Failure = addSwift(Out))
      return createStringError("cannot find Swift's runtime: " +
                               toString(std::move(Failure)));
  if (Found.Rust && !Found.HasRustRuntime)
    if (Error Failure = addRust(Out))
      return createStringError("cannot find Rust's runtime: " +
                               toString(std::move(Failure)));
  Out.After.insert(Out.After.end(), {"--as-needed", "-lm", "--no-as-needed"});
  return Out;
}
