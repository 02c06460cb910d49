#include "abi/swift/Program.h"
#include "abi/swift/Descriptors.h"

using namespace llvm;
using namespace xlto;
using namespace xlto::swift;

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

Method *Nominal::methodAt(int64_t Offset) const {
  for (const Nominal *Class = this; Class; Class = Class->Superclass) {
    if (Class->Methods.empty())
      continue;
    if (std::optional<int64_t> First = Class->Methods.front()->Offset)
      if (auto *Found = elementAt(Class->Methods, Offset - *First, SlotSize))
        return *Found;
  }
  return nullptr;
}

const Protocol::Requirement *Protocol::requirementAt(int64_t Offset) const {
  // A table starts with a pointer to its conformance descriptor.
  return elementAt(Requirements, Offset - SlotSize, SlotSize);
}

const Protocol::Requirement *
Protocol::requirementDescribedAt(int64_t DescriptorOffset) const {
  auto Index = indexOfEntry(DescriptorOffset - FirstRequirementDescriptor);
  return Index && *Index < Requirements.size() ? &Requirements[*Index]
                                               : nullptr;
}

std::string swift::qualifiedName(GlobalValue &Descriptor) {
  std::string Name;
  std::optional<ContextDescriptor> D = decodeContext({&Descriptor});
  for (unsigned Step = 0; D && Step <= MaxAncestors;
       ++Step, D = decodeContext(readIndirectable(D->ParentField)))
    if (D->isType() || D->Is == D->Module || D->Is == D->Protocol)
      if (auto Own = readString(readRelativePointer(D->NameField)))
        Name = (*Own + (Name.empty() ? "" : ".") + Name).str();
  return Name.empty() ? Descriptor.getName().str() : Name;
}
