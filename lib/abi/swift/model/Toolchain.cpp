#include "abi/swift/model/Toolchain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

std::string swift::beside(StringRef Path, const Twine &Name) {
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real))
    Real = Path;
  sys::path::append(Real, "..", Name);
  sys::path::remove_dots(Real, /*remove_dot_dot=*/true);
  return Real.str().str();
}

/// The folder is `lib/swift/linux`, or else `lib/swift_static/linux-static` or
/// the like. The library may lie one further down, under its machine's name.
Expected<BinaryModule> swift::findModule(StringRef CorePath, StringRef Name,
                                         const Triple &For) {
  for (StringRef Up : {"./", "../"}) {
    std::string Path = beside(CorePath, Up + Name + ".swiftmodule");
    std::string Resources = beside(CorePath, Up + "..");
    if (!sys::fs::exists(Resources + "/shims"))
      Resources.clear();
    if (sys::fs::is_regular_file(Path))
      return BinaryModule{Name, Path, For.str(), Resources};
    std::error_code Failure;
    for (sys::fs::directory_iterator At(Path, Failure), End;
         !Failure && At != End; At.increment(Failure)) {
      // Distributions have their own vendors in the triple.
      Triple Own(sys::path::stem(At->path()));
      if (sys::path::extension(At->path()) == ".swiftmodule" &&
          Own.getArch() == For.getArch() && Own.isMusl() == For.isMusl())
        return BinaryModule{Name, At->path(), Own.str(), Resources};
    }
  }
  return createStringError("there is no " + Name + ".swiftmodule for " +
                           For.str() + " beside " + CorePath);
}

std::vector<std::string> swift::findCompilers(StringRef CorePath) {
  std::vector<std::string> Found;
  auto Add = [&](const std::string &Path) {
    if (sys::fs::can_execute(Path) &&
        none_of(Found, [&](const std::string &Other) {
          return sys::fs::equivalent(Path, Other);
        }))
      Found.push_back(Path);
  };
  Add(beside(CorePath, "../../../bin/swiftc"));
  // swiftc has its toolchain's Clang run the linker.
  Add(beside(("/proc/" + Twine(getppid()) + "/exe").str(), "swiftc"));
  Add(sys::Process::GetEnv("SWIFT_EXEC").value_or(""));
  if (ErrorOr<std::string> OnPath = sys::findProgramByName("swiftc"))
    Add(*OnPath);
  return Found;
}
