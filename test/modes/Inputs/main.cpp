#include "shapes.h"
#include <stdio.h>

static thread_local int Visits;
static Shape *volatile Current;

static int measure(int Kind) {
  ++Visits;
  Current = make(Kind);
  int Result = Current->area() + Current->corner(Kind);
  delete Current;
  return Result;
}

static int code(int Value) { return encode(Value % 2, Value); }

int main(int Count, char **) {
  printf("%d %d", sum(100 * Count, measure), sum(10 * Count, code));
  printf(" %d\n", Visits);
#ifdef __cpp_exceptions
  struct Done {};
  try {
    throw Done();
  } catch (Done) {
    return 0;
  }
  return 1;
#endif
}
