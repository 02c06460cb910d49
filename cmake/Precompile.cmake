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
  <llvm/Object/ELFObjectFile.h>
  <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/GlobPattern.h>
  <deque>
  <map>)
target_precompile_headers(xltoGraph PRIVATE ${common_headers})
target_precompile_headers(xltoLink PRIVATE ${common_headers} <llvm/LTO/LTO.h>)
get_property(layers GLOBAL PROPERTY XLTO_LAYERS)
list(REMOVE_ITEM layers xltoGraph xltoLink xltoParts xltoDriver)
foreach(target ${layers} xltoPlugin xlto)
  target_precompile_headers(${target} REUSE_FROM xltoGraph)
endforeach()
foreach(target xltoParts xltoDriver ld.xlto)
  target_precompile_headers(${target} REUSE_FROM xltoLink)
endforeach()
