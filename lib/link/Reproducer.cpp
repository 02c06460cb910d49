#include "link/Reproducer.h"
#include "link/Lld.h"
#include "lld/Common/Reproduce.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TarWriter.h"

using namespace llvm;
using namespace xlto;

namespace {

struct Reproducer {
  TarWriter *Archive = nullptr;
  std::vector<std::string> Taken;
  unsigned Added = 0;
};

} // namespace

static Reproducer &current() {
  static Reproducer Current;
  return Current;
}

XLTO_WRAP(void, Append, (TarWriter *, StringRef, StringRef),
          XLTO_APPEND_SYMBOL);

/// lld first appends its command line, with one option on each line.
void wrapAppend(TarWriter *Self, StringRef Path, StringRef Bytes) {
  Reproducer &R = current();
  if (std::exchange(R.Archive, Self))
    return realAppend(Self, Path, Bytes);

  for (unsigned Line = 0; Line < R.Added; ++Line)
    Bytes = Bytes.take_front(Bytes.drop_back().rfind('\n') + 1);
  std::string Command = Bytes.str();
  raw_string_ostream OS(Command);
  for (StringRef Option : R.Taken) {
    sys::printArg(OS, Option, /*Quote=*/true);
    OS << '\n';
  }
  realAppend(Self, Path, Command);
}

void xlto::noteCommandLineChanges(ArrayRef<std::string> Taken, unsigned Added) {
  current().Taken = Taken;
  current().Added = Added;
}

bool xlto::isReproducing() { return current().Archive; }

void xlto::addToReproducer(const Twine &Path, StringRef Bytes) {
  if (isReproducing())
    realAppend(current().Archive, lld::relativeToRoot(Path.str()), Bytes);
}
