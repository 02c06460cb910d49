// Which of ICU's code can open which of its items, as Foundation uses it.

#ifndef XLTO_ABI_ICU_OPENERS_H
#define XLTO_ABI_ICU_OPENERS_H

#include "abi/icu/Package.h"

namespace xlto::icu {

/// What ICU must be asked to do before it opens some items.
enum class Task : uint8_t {
  Units,
  RareCharsets,
  Lines,
  Words,
  Dictionaries,
  Characters,
  /// It may open any item by its name.
  Anything,
};
llvm::StringRef describe(Task What);

/// What code outside ICU may do with this function of it.
std::optional<Task> taskOfEntry(llvm::StringRef Entry, llvm::StringRef Caller);
/// The same for a function that ICU calls too.
llvm::SmallVector<Task, 2> tasksOfFunction(llvm::StringRef Name);

/// What must be done, beyond passing its literal, for the item to be opened.
std::optional<Task> taskThatOpens(const Item &Each);
/// The item without what only `Task::Anything` reads, if that is much.
std::optional<std::string> leanFormOf(const Item &Each);
/// What follows the item's path in the name of that form.
inline constexpr llvm::StringLiteral LeanSuffix = ".lean";

/// The string that ICU's code passes to open it. Empty if that may be made at
/// run time.
std::string literalThatOpens(const Item &Each);

} // namespace xlto::icu

#endif
