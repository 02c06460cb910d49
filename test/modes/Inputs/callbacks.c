#include <stdio.h>

static int twice(int value) { return 2 * value; }
static int thrice(int value) { return 3 * value; }
static int decode(int value) { return puts("never decoded") + value; }

static struct {
  int (*encode)(int);
  int (*decode)(int);
} codecs[] = {{twice, decode}, {thrice, 0}};

int encode(int codec, int value) { return codecs[codec].encode(value); }

__attribute__((noinline)) int sum(int count, int (*term)(int)) {
  int total = 0;
  for (int index = 0; index < count; ++index)
    total += term(index);
  return total;
}
