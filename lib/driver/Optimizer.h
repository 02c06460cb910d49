// Runs xlto's passes on a merged module, and answers the user's questions.

#ifndef XLTO_DRIVER_OPTIMIZER_H
#define XLTO_DRIVER_OPTIMIZER_H

#include "driver/Options.h"
#include "lift/native/LiftNative.h"
#include "passes/common/Rewrites.h"
#include "report/Recorder.h"
#include "solve/Liveness.h"
#include "world/Linked.h"
#include "world/World.h"

namespace xlto {

class Optimizer {
public:
  Optimizer(const Options &Opts, Warner Warn)
      : Opts(Opts), Warn(std::move(Warn)), Log(Opts.Bisect) {}

  ReadableNames &names() { return Names; }

  /// Whether --xlto-keep matches. The name must be known to `names()`.
  bool keeps(llvm::StringRef Name) const;

  /// Null unless the user has asked for a report or a reason.
  Recorder *recorder() {
    return Opts.Why.empty() && !Opts.wantsReport() ? nullptr : &Record;
  }

  /// Takes the version of the runtime if xlto does not know it, or else
  /// nothing.
  void noteSwiftRuntime(llvm::MemoryBufferRef Core);
  /// Whether the runtime, and the bitcode so far, have an ABI that xlto knows.
  bool knowsItsSwift() const { return KnowsItsSwift; }

  /// `M` is the whole program, internalized as far as `Seen` allows.
  llvm::Error run(llvm::Module &M, World Seen);

  /// Removes what LLVM's own optimizations have left dead.
  void sweep(llvm::Module &M);

  /// Patches an object that LTO has made.
  void trimGenerated(llvm::StringRef Object);

  bool looksUpSymbols() const { return Outside.LooksUpSymbols; }

  /// Says that `runOnNative` will follow, and may answer open questions.
  void expectNativeCode() { HasNativeCode = true; }
  /// Says that no thin module lies outside the one that `run` gets.
  void expectAllBitcode() { HasReadAllBitcode = true; }
  /// Prunes native Swift objects, unless the link could not be gathered.
  void runOnNative(native::Linked *Link);

  /// Answers the questions for a link in which there is nothing to optimize.
  llvm::Error skip();

  /// Names the last rewrite, if the user is bisecting.
  void finish() const;

private:
  void keepSwiftWhole(llvm::Error Why);
  void dropRustBacktraces(llvm::Module &M);
  void completeWorld(llvm::Module &M);
  void addKeptRoots(llvm::Module &M);
  llvm::Error answer(const CausedGraph &G, llvm::Module *M);
  void answerFromNative(const CausedGraph &G);
  void addIcuSavings(const native::LiftedObjects::IcuTable &Table,
                     const Liveness &Live);

  const Options &Opts;
  Warner Warn;
  Rewrites Log;
  ReadableNames Names;
  Recorder Record{Names};
  World Outside;
  bool HasNativeCode = false, HasReadAllBitcode = false;
  bool KnowsItsSwift = true;
  /// The questions about things that the bitcode does not define, each with
  /// the names to suggest.
  std::vector<std::pair<const NamePattern *, std::string>> OpenQuestions;
};

} // namespace xlto

#endif
