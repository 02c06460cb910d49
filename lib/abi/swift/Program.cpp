#include "abi/swift/Program.h"
#include "abi/swift/DescriptorReader.h"
#include "abi/swift/Layout.h"
#include "abi/swift/MangledName.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

Program::Program(Module &M) { DescriptorReader(*this).read(M); }

GlobalValue *swift::subjectOfRecord(GlobalVariable &Entry) {
  bool IsSingle =
      Entry.getDataLayout().getTypeAllocSize(Entry.getValueType()) == 4;
  return IsSingle ? readIndirectable({&Entry}).start() : nullptr;
}

bool Nominal::hasOnlyKnownAncestors() const {
  const Nominal *Class = this;
  while (Class->Superclass)
    Class = Class->Superclass;
  return Class->IsRootClass;
}

bool Nominal::isSubclassOf(const Nominal &Ancestor) const {
  for (const Nominal *Class = this; Class; Class = Class->Superclass)
    if (Class == &Ancestor)
      return true;
  return false;
}

template <typename Range>
static auto elementAt(Range &Elements, int64_t Bytes, int64_t Stride) {
  bool Fits = Bytes >= 0 && Bytes % Stride == 0 &&
              Bytes / Stride < static_cast<int64_t>(Elements.size());
  return Fits ? &Elements[Bytes / Stride] : nullptr;
}

Method *Nominal::methodAt(int64_t Offset) const {
  for (const Nominal *Class = this; Class; Class = Class->Superclass) {
    if (Class->Methods.empty())
      continue;
    if (std::optional<int64_t> First = Class->Methods.front()->Offset)
      if (auto *Found = elementAt(Class->Methods, Offset - *First, WordSize))
        return *Found;
  }
  return nullptr;
}

const Protocol::Requirement *Protocol::requirementAt(int64_t Offset) const {
  // A table starts with a pointer to its conformance descriptor.
  return elementAt(Requirements, Offset - WordSize, WordSize);
}

const Protocol::Requirement *
Protocol::requirementDescribedAt(int64_t DescriptorOffset) const {
  return elementAt(Requirements, DescriptorOffset - FirstRequirementDescriptor,
                   layout::protocol::RequirementSize);
}

std::string swift::qualifiedName(GlobalValue &Descriptor) {
  namespace context = layout::context;
  std::string Name;
  Address At{&Descriptor};
  for (unsigned Step = 0; At && Step <= MaxAncestors;
       ++Step, At = readIndirectable(At + context::Parent)) {
    std::optional<uint64_t> Flags = readInteger(At, 4);
    if (!Flags)
      break;
    uint32_t Kind = *Flags & context::KindMask;
    if (Kind != context::ModuleKind && Kind != context::ProtocolKind &&
        Kind < context::ClassKind)
      continue;
    if (auto Part = readString(readRelativePointer(At + context::Name)))
      Name = (*Part + (Name.empty() ? "" : ".") + Name).str();
  }
  return Name.empty() ? Descriptor.getName().str() : Name;
}
