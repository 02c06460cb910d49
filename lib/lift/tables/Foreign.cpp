// The runtimes of C, C++ and Swift call only the slots that their own classes
// declare. Rust's standard library is different when it is not in the bitcode:
// a vtable does not name its trait, so any may be one that the library calls.
// Any other native code may call any slot.

#include "lift/tables/Foreign.h"
#include "abi/Libc.h"
#include "abi/rust/Vtables.h"
#include "abi/swift/Runtime.h"
#include "abi/swift/Symbols.h"
#include "lift/Operands.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::tables;

/// For when no linker has said where a symbol comes from.
static bool isNamedLikeRuntime(const GlobalValue &G) {
  static constexpr StringLiteral Prefixes[] = {"_ZSt",
                                               "_ZNS",
                                               "_ZNKS",
                                               "_ZTVS",
                                               "_ZTVNS",
                                               "_ZTTS",
                                               "_ZTTNS",
                                               "_ZTIS",
                                               "_ZTINS",
                                               "_ZTVN10__cxxabiv1",
                                               "__cxa_",
                                               "__gxx_",
                                               "_Unwind",
                                               "pthread_",
                                               "stdout",
                                               "stderr",
                                               "__dso_handle",
                                               "__dynamic_cast",
                                               "__errno_location",
                                               "__stack_chk_",
                                               "__assert_fail"};
  StringRef Name = G.getName();
  if (swift::isEntryPoint(Name) ||
      any_of(Prefixes, [&](StringRef Each) { return Name.starts_with(Each); }))
    return true;
  if (swift::isMangled(Name))
    return swift::isInToolchainModule(Name);
  static const TargetLibraryInfoImpl Library(G.getParent()->getTargetTriple());
  LibFunc Known;
  return Library.getLibFunc(Name, Known);
}

Threat tables::threatOf(const GlobalValue &Declared, const World &Outside) {
  StringRef Name = Declared.getName();
  bool IsForeign = !Outside.Provided.contains(Name) &&
                   !Declared.hasExternalWeakLinkage() &&
                   !isNamedLikeRuntime(Declared);
  // These lead to whatever is linked in.
  if (Name == "dlsym" || Name == "dlvsym" || Name.starts_with("__start_") ||
      Name.starts_with("__stop_"))
    IsForeign = Outside.MayFindForeignCode;
  if (IsForeign || (swift::mayDo(swift::Trait::LoadsCode, Name) &&
                    !all_of(Declared.uses(), [&](const Use &Mention) {
                      return findsNothingNew(Mention, Outside);
                    })))
    return {true, true, true};
  const auto *F = dyn_cast<Function>(&Declared);
  return {false, rust::isMangled(Name),
          Name.starts_with("__ubsan_handle_dynamic_type") ||
              Name.starts_with("__ubsan_handle_cfi_check_fail") ||
              (Name == "__dynamic_cast" && F && F->hasAddressTaken())};
}

std::optional<Callback> tables::callbackOf(const CallBase &Call) {
  LLVMContext &Context = Call.getContext();
  Type *Void = Type::getVoidTy(Context);
  Type *Int = Type::getInt32Ty(Context);
  Type *Pointer = PointerType::getUnqual(Context);
  auto At = [&](unsigned Index, Type *Result, ArrayRef<Type *> Parameters) {
    return Index < Call.arg_size()
               ? std::optional(
                     Callback{Call.getArgOperand(Index),
                              FunctionType::get(Result, Parameters, false)})
               : std::nullopt;
  };
  StringRef Name = libraryCalleeOf(Call);
  if (Name == "atexit" || Name == "at_quick_exit")
    return At(0, Void, {});
  if (Name == "__cxa_atexit" || Name.starts_with("__cxa_thread_atexit"))
    return At(0, Void, Pointer);
  if (Name == "__cxa_throw")
    return At(2, Void, Pointer);
  if (Name == "pthread_create")
    return At(2, Pointer, Pointer);
  if (Name == "thrd_create")
    return At(1, Int, Pointer);
  if (Name == "pthread_key_create" || Name == "tss_create")
    return At(1, Void, Pointer);
  if (Name == "pthread_once" || Name == "call_once")
    return At(1, Void, {});
  if (Name == "signal")
    return At(1, Void, Int);
  if (Name == "qsort" || Name == "bsearch")
    return At(Name == "qsort" ? 3 : 4, Int, {Pointer, Pointer});
  if (Name == "qsort_r")
    return At(3, Int, {Pointer, Pointer, Pointer});
  if (Name == "on_exit")
    return At(0, Void, {Int, Pointer});
  if (Name == "tdestroy" || Name == "_pthread_cleanup_push")
    return At(1, Void, Pointer);
  if (is_contained({"tsearch", "tfind", "tdelete"}, Name))
    return At(2, Int, {Pointer, Pointer});
  if (Name == "lfind" || Name == "lsearch")
    return At(4, Int, {Pointer, Pointer});
  if (Name == "clone")
    return At(0, Int, Pointer);
  // Its function gets the words that follow their count.
  if (constexpr unsigned Fixed = 3;
      Name == "makecontext" && Call.arg_size() >= Fixed)
    return At(1, Void, SmallVector<Type *>(Call.arg_size() - Fixed, Pointer));
  // As in dispatch_async_f(queue, context, function).
  if (Name.starts_with("dispatch_") && Name.ends_with("_f"))
    return At(Call.arg_size() - 1, Void, Pointer);
  return std::nullopt;
}
