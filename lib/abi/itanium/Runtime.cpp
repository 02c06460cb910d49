// A virtual call does not name its class, so it may be a call on one of the
// runtime's objects, whose vtables are not in the bitcode. A program gets such
// an object only through the runtime's symbols. Those listed here hand out
// objects with known slots, and any other may hand out anything.

#include "abi/itanium/Runtime.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace xlto;
using itanium::Family;

bool itanium::isRuntimeClass(StringRef TypeName) {
  TypeName.consume_front("N");
  return TypeName.starts_with("S") || TypeName.starts_with("9__gnu_") ||
         TypeName.starts_with("10__cxxabiv1");
}

/// The class or function in `std` that a symbol belongs to. An abbreviation or
/// an operator is given as its two letters.
static StringRef ownerOf(StringRef Symbol) {
  Symbol.consume_front("_Z");
  if (Symbol.starts_with("T"))
    Symbol = Symbol.substr(2);
  Symbol.consume_front("N");
  Symbol.consume_front("K");
  if (Symbol.consume_front("St"))
    for (StringRef Inner : {"3__1", "3__2", "7__cxx11", "8__detail"})
      Symbol.consume_front(Inner);
  size_t Length = 2;
  Symbol.consumeInteger(10, Length);
  return Symbol.take_front(Length);
}

static bool makesOnlyErrors(StringRef Owner) {
  // clang-format off
  static constexpr StringLiteral Owners[] = {
      // `new`, `delete`, and `+` of strings.
      "nw", "na", "dl", "da", "pl", "nothrow", "Ss", "basic_string",
      "to_string", "_Hash_bytes", "__hash_memory", "__next_prime",
      "_Prime_rehash_policy", "_List_node_base", "__sort", "mutex",
      "recursive_mutex", "condition_variable", "thread", "terminate",
      "__libcpp_verbose_abort", "__cxxabiv1", "exception", "bad_alloc",
      "bad_array_new_length", "bad_cast", "invalid_argument", "length_error",
      "logic_error", "out_of_range", "runtime_error"};
  // clang-format on
  return is_contained(Owners, Owner) || Owner.starts_with("__throw_") ||
         Owner.starts_with("_Rb_tree_");
}

static bool makesOnlyStreams(StringRef Owner) {
  // clang-format off
  static constexpr StringLiteral Owners[] = {
      // `ostream`, `istream`, `iostream`, `<<` and `>>`.
      "So", "Si", "Sd", "ls", "rs", "cin", "cout", "cerr", "clog", "endl",
      "getline", "ios_base", "ios_base_library_init", "basic_ios", "ctype",
      "locale", "__ostream_insert", "basic_streambuf", "basic_stringbuf",
      "basic_filebuf", "__basic_file", "basic_ostream", "basic_istream",
      "basic_iostream", "basic_ifstream", "basic_ofstream", "basic_fstream",
      "basic_stringstream", "basic_istringstream", "basic_ostringstream"};
  // clang-format on
  return is_contained(Owners, Owner);
}

bool itanium::mayHandOut(StringRef Symbol, Family Kind) {
  if (!Symbol.starts_with("_Z"))
    return Kind == Family::Errors && Symbol.starts_with("__cxa_") &&
           !Symbol.contains("atexit");
  StringRef Owner = ownerOf(Symbol);
  if (Kind == Family::Errors)
    return true;
  bool IsClock = Owner == "chrono" && Symbol.ends_with("_clock3nowEv");
  return !IsClock && !makesOnlyErrors(Owner) &&
         (Kind == Family::Streams || !makesOnlyStreams(Owner));
}

bool itanium::mayHaveSlot(Family Kind, int64_t Offset, StringRef Signature,
                          const Target &T) {
  struct Slot {
    Family Of;
    int64_t Offset;
    StringLiteral Signature;
  };
#define SLOT(Of, Offset, Signature) {Family::Of, Offset, Signature},
  static constexpr Slot Wide[] = {
#include "abi/itanium/RuntimeSlots.def"
  };
  static constexpr Slot Narrow[] = {
#include "abi/itanium/NarrowRuntimeSlots.def"
  };
#undef SLOT
  // The longest of the runtime's vtables, `ctype<wchar_t>`, has half as many.
  constexpr int64_t MaxSlots = 32;
  if (Kind == Family::Others || !T.HasListedSlots)
    return Offset < MaxSlots * T.WordSize;
  return any_of(T.isWide() ? ArrayRef(Wide) : Narrow, [&](const Slot &Each) {
    return Each.Of == Kind && Each.Offset == Offset &&
           Each.Signature == Signature;
  });
}
