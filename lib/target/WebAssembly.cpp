#include "target/Machine.h"
#include "llvm/BinaryFormat/Wasm.h"

using namespace llvm;
using namespace xlto::native;

namespace {

struct WebAssembly : Machine {
  std::optional<Decoded> decodeFirst(StringRef /*Code*/,
                                     uint64_t /*At*/) const override {
    return std::nullopt;
  }

  /// `self` and the async context are parameters like any other.
  const Roles &roles() const override {
    static const Roles None{NoRegister, NoRegister, NoRegister, NoRegister,
                            NoRegister};
    return None;
  }

  const Habits &habits() const override {
    static const Habits Own{.WordSize = sizeof(uint32_t)};
    return Own;
  }

  RelocationKind classify(uint32_t Type) const override {
    if (Type == NoRelocation)
      return RelocationKind::None;
    switch (Type - 1) {
    case wasm::R_WASM_MEMORY_ADDR_I32:
    case wasm::R_WASM_TABLE_INDEX_I32:
      return RelocationKind::Absolute;
    case wasm::R_WASM_MEMORY_ADDR_LOCREL_I32:
      return RelocationKind::Distance;
    default:
      return RelocationKind::Other;
    }
  }
};

} // namespace

const Machine &Machine::webAssembly() {
  static const WebAssembly Only;
  return Only;
}
