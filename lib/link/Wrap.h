#ifndef XLTO_LINK_WRAP_H
#define XLTO_LINK_WRAP_H

// Declares both sides of a function that lib/CMakeLists.txt wraps. In the
// Itanium ABI a method is a function that takes the object first.
#define XLTO_WRAP(Result, Name, Parameters, Symbol)                            \
  Result real##Name Parameters asm("__real_" Symbol);                          \
  Result wrap##Name Parameters asm("__wrap_" Symbol)

#endif
