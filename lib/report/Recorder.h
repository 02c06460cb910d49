// Follows a link, and builds its report. It only reads what it is shown.

#ifndef XLTO_REPORT_RECORDER_H
#define XLTO_REPORT_RECORDER_H

#include "object/Output.h"
#include "report/Costs.h"
#include "report/Names.h"
#include "report/Remarks.h"
#include "report/Report.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace xlto {

class Recorder {
public:
  explicit Recorder(ReadableNames &Names) : Names(Names) {}

  /// A bitcode file, with those of its symbols that prevail. Its bytes must
  /// last until `addGraph`.
  void addInput(llvm::StringRef Path, llvm::MemoryBufferRef Bitcode,
                llvm::ArrayRef<llvm::StringRef> Defined);
  std::vector<RawRemark> &remarks() { return Remarks; }

  /// The graph that decided what goes. `M` is its module, if it has one.
  void addGraph(const CausedGraph &G, llvm::Module *M);
  /// Gives each generic function of that graph its reason, if no pass has.
  /// `Off` says why nothing was specialized, if that is so.
  void explainGenerics(llvm::StringRef Off);
  /// The module as it goes to code generation, with what LLVM has added.
  void addOptimized(llvm::Module &M);
  /// The graph of the native objects, LTO's among them.
  void addNative(const CausedGraph &G, llvm::ArrayRef<NodeId> Generated);
  /// The linked file. `Runtimes` names the input files that are the
  /// toolchain's.
  llvm::Error addOutput(llvm::StringRef Path, MeasureOutput Measure,
                        OutputHints Hints, const llvm::StringSet<> &Runtimes);

  /// What an option would save beyond what the graph shows. This comes before
  /// `addOutput`.
  void addSaving(Cause::Kind Is, uint64_t Bytes) { Known.Savings[Is] = Bytes; }

  /// The report of all that has been added.
  const Report &report();

private:
  /// What a node stands for.
  enum class Source : uint8_t {
    Nothing,
    Declaration,
    Definition,
    /// Definitions that got as far as code generation.
    Generated,
    GeneratedPrivate,
    Native,
  };

  struct Input {
    std::string Name;
    llvm::MemoryBufferRef Bitcode;
    std::vector<std::string> Defined;
  };

  /// Visits once each other global that the definition `G` mentions.
  static void
  forEachUsed(llvm::GlobalValue &G,
              llvm::function_ref<void(const llvm::GlobalValue &)> Visit);

  NodeId add(NodeKind Kind, llvm::StringRef Name, uint64_t Estimate,
             Source From);
  void describe(NodeId Id, const llvm::GlobalValue &G);
  void addDiscarded();
  void addUncalledSlots(llvm::Module &M);
  void placeInModule(const Input &File);
  void copyRules(const CausedGraph &G, llvm::ArrayRef<NodeId> NodeOf);
  NodeId nodeFor(const OutputPiece &Piece);
  void settleFates(const OutputLayout &Layout);

  void nameNewNodes();
  void inheritScopes();
  void attachRemarks();

  ReadableNames &Names;
  Report Out;
  std::vector<Source> Sources;
  NodeId NamedCount = 0;

  CostFacts Known;
  std::vector<Input> Inputs;
  std::vector<RawRemark> Remarks;
  llvm::StringMap<std::string> SymbolOfString;
};

} // namespace xlto

#endif
