// LLVM's call graph follows each function's references through the contents of
// every global that they reach, and again whenever the function changes.
// Swift's descriptors join all its types in one web, so this takes time in the
// product of functions and types. No pass has a use for what a descriptor
// holds, so that waits in a global that no function mentions:
//
//   @Mn = constant { @fields }    @Mn = externally_initialized constant zero
//                                 @holder = constant { @Mn, { @fields } }
//
// Soundness: LLVM assumes nothing of the contents of a global that is
// initialized externally. The holder is visible outside, so all that it
// mentions stays, with its address taken, and LLVM updates it as it would have
// the descriptor.

#include "parts/ParkedDescriptors.h"
#include "abi/swift/Symbols.h"
#include "llvm/IR/Constants.h"

using namespace llvm;
using namespace xlto;

static bool isDescriptor(const GlobalVariable &G) {
  return G.isConstant() && G.hasDefinitiveInitializer() &&
         !G.isDeclarationForLinker() &&
         (swift::hasSuffix(G, swift::suffix::TypeDescriptor) ||
          swift::hasSuffix(G, swift::suffix::ProtocolDescriptor) ||
          swift::hasSuffix(G, swift::suffix::ConformanceDescriptor));
}

void ParkedDescriptors::park(Module &M) {
  for (GlobalVariable *G : to_vector(
           make_pointer_range(make_filter_range(M.globals(), isDescriptor)))) {
    Constant *Held = ConstantStruct::getAnon({G, G->getInitializer()});
    Holders.push_back(
        new GlobalVariable(M, Held->getType(), /*isConstant=*/true,
                           GlobalValue::ExternalLinkage, Held, "xlto.parked"));
    G->setInitializer(Constant::getNullValue(G->getValueType()));
    G->setExternallyInitialized(true);
  }
}

void ParkedDescriptors::restore() {
  for (GlobalVariable *Holder : std::exchange(Holders, {})) {
    Constant *Held = Holder->getInitializer();
    auto &G = *cast<GlobalVariable>(Held->getOperand(0));
    G.setInitializer(cast<Constant>(Held->getOperand(1)));
    G.setExternallyInitialized(false);
    Holder->eraseFromParent();
    Held->destroyConstant();
  }
}
