# Parsing LLVM's headers for each file would take half of the build's time.
# scripts/lint does without this, and so finds a missing #include.
set(common_headers
  <llvm/ADT/MapVector.h>
  <llvm/ADT/SetVector.h>
  <llvm/ADT/StringExtras.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h>
  <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/GlobPattern.h>
  <deque>
  <map>)
target_precompile_headers(xltoGraph PRIVATE ${common_headers})
foreach(target xltoAnalysis xltoReportReader xltoPasses xltoTools xltoPlugin xlto)
  target_precompile_headers(${target} REUSE_FROM xltoGraph)
endforeach()

target_precompile_headers(xltoLld PRIVATE ${common_headers} <llvm/LTO/LTO.h>)
target_precompile_headers(ld.xlto REUSE_FROM xltoLld)
