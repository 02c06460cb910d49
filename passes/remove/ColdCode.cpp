// A compiler that sees one file must assume that any function is hot. With the
// whole program in view, two kinds gain nothing from being compiled for speed:
//
//  - Those that run only for a panic or a failed assertion, or while an
//    exception unwinds.
//  - Those that still make a call on every path and in every loop, once
//    inlining is over. Aligning their code, or duplicating a tail, saves less
//    than one call costs.
//
// Only attributes change, so a wrong estimate costs speed and nothing else. A
// function keeps its alignment if the program could put a tag in its address.

#include "passes/common/Copyable.h"
#include "passes/remove/Passes.h"
#include "query/Heat.h"
#include "query/Identity.h"

using namespace llvm;
using namespace xlto;

/// A profile, or the programmer, knows better.
static bool isOursToJudge(const Function &F) {
  return canChange(F) && !F.hasMinSize() && !F.getEntryCount() &&
         !F.hasFnAttribute(Attribute::Hot) &&
         !F.hasFnAttribute(Attribute::OptimizeForDebugging);
}

static void optimizeForSize(Function &F) {
  if (!F.hasLocalLinkage() || showsAddress(F))
    F.setAlignment(alignmentOf(F));
  F.addFnAttr(Attribute::OptimizeForSize);
}

void xlto::shrinkFailures(Module &M, Rewrites &Log) {
  DenseSet<const Function *> Rare = findRareFunctions(M);
  for (Function &F : M)
    if (isOursToJudge(F) && !isSwiftCode(F) && Rare.contains(&F) &&
        Log.allow("optimize " + F.getName() + " for size")) {
      optimizeForSize(F);
      F.addFnAttr(Attribute::MinSize);
    }
}

void xlto::shrinkCallers(Module &M, Rewrites &Log) {
  for (Function &F : M)
    if (isOursToJudge(F) && !F.hasOptSize() && alwaysCalls(F) &&
        Log.allow("generate " + F.getName() + " for size"))
      optimizeForSize(F);
}
