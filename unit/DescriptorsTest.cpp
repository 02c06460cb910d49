#include "abi/swift/Descriptors.h"
#include "ParseModule.h"
#include "abi/swift/Layout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

namespace {

struct Bytes : Image {
  explicit Bytes(ArrayRef<uint32_t> Words) : Words(Words) {}
  StringRef bytesAt(int64_t Offset) const override {
    return StringRef(reinterpret_cast<const char *>(Words.data()),
                     Words.size() * sizeof(uint32_t))
        .substr(Offset);
  }
  Address pointerAt(int64_t) const override { return {}; }
  Address relativePointerAt(int64_t) const override { return {}; }

  ArrayRef<uint32_t> Words;
};

} // namespace

/// How many methods it has, or -1 if it is refused. Bitcode must agree with an
/// image.
static int countMethods(ArrayRef<uint32_t> Words) {
  auto Count = [](Address At) {
    std::optional<TypeDescriptor> D = decodeType(At);
    return D ? static_cast<int>(D->Methods.size()) : -1;
  };
  ParsedModule M(formatv("@d = constant [{0} x i32] [i32 {1:$[, i32 ]}]",
                         Words.size(), iterator_range(Words))
                     .str());
  Bytes Native(Words);
  EXPECT_EQ(Count(M.at("d")), Count({nullptr, 0, &Native}));
  return Count(M.at("d"));
}

TEST(SwiftDescriptors, UnknownFlagsAndListsThatDoNotFitAreRefused) {
  // A class with a vtable, whose header says two methods from word 7 on.
  const std::vector<uint32_t> Class{0x80000050, 0, 0, 0, 0,    0, 3,    9, 2,
                                    0,          7, 7, 2, 0x10, 0, 0x10, 0};
  EXPECT_EQ(countMethods(Class), 2);
  EXPECT_EQ(countMethods(ArrayRef(Class).drop_back()), -1);
  for (uint32_t Flag : {1U << 8, 1U << 21, 1U << 22, 1U << 28}) {
    std::vector<uint32_t> Newer = Class;
    Newer[0] |= Flag;
    EXPECT_EQ(countMethods(Newer), -1) << Flag;
  }
}

TEST(SwiftLayout, FollowsTheSizeOfAWord) {
  Target Narrow =
      Target::of(*ParsedModule(R"(target datalayout = "e-p:32:32")"));
  Target Wide =
      Target::of(*ParsedModule(R"(target triple = "x86_64-pc-linux-gnu")"));
  EXPECT_EQ(Narrow.bytes(layout::metadata::ClassDescriptor), 32);
  EXPECT_EQ(Wide.bytes(layout::metadata::ClassDescriptor), 40);
  EXPECT_TRUE(Narrow.HasTableRules && !Narrow.HasSwiftRules);
  EXPECT_TRUE(Wide.HasTableRules && Wide.HasSwiftRules);
}
