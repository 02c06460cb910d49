// What the stored properties of a class hold, by its field descriptor.

#ifndef XLTO_ABI_SWIFT_FIELDS_H
#define XLTO_ABI_SWIFT_FIELDS_H

#include "abi/swift/MangledName.h"
#include "abi/swift/Program.h"

namespace xlto::swift {

/// A word that holds a reference or a witness table, or else is nil.
struct FieldContent {
  const Nominal *Class = nullptr;
  const Protocol *TableOf = nullptr;
  /// Whether it holds an array of such objects or existentials instead.
  bool IsArray = false;
};

class FieldLayouts {
public:
  explicit FieldLayouts(const Program &P) : P(P) {}

  /// Looks into inherited fields, nested structs and existentials.
  FieldContent contentAt(const Nominal &Type, int64_t Offset);

  /// For a value of a class or an existential type, or an optional of one.
  FieldContent contentOf(MangledName Type) const;

private:
  struct Field {
    int64_t Offset;
    FieldContent Content;
    const Nominal *Struct;
  };

  llvm::ArrayRef<Field> fieldsOf(const Nominal &Type);
  Field describe(int64_t Offset, Address TypeName) const;

  const Program &P;
  llvm::DenseMap<const Nominal *, std::vector<Field>> Known;
};

} // namespace xlto::swift

#endif
