// Which items of ICU's data live code can open.

#ifndef XLTO_LIFT_NATIVE_ICURULES_H
#define XLTO_LIFT_NATIVE_ICURULES_H

#include "lift/native/LiftNative.h"
#include "lift/native/Places.h"

namespace xlto::native {

/// Null unless the unit is ICU's data, split into items. The rules below stand
/// for the relocations of that table.
const Atom *icuTableOf(const Unit &U);

void addIcuRules(const Linked &Link, const Unit &Data,
                 const std::deque<Unit> &Units, Places &Where,
                 LiftedObjects &Out);

} // namespace xlto::native

#endif
