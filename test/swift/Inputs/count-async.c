// Preloaded, this counts a program's hops and its allocations on tasks, and
// prints both in thousands.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define COUNT(name)                                                            \
  __attribute__((used)) static long name##_calls;                              \
  __attribute__((used)) static void *name##_real;                              \
  __asm__(".text\n.globl " #name "\n" #name ": lock incq " #name               \
          "_calls(%rip)\njmp *" #name "_real(%rip)");
COUNT(swift_task_switch)
COUNT(swift_task_alloc)

__attribute__((constructor)) static void start(void) {
  swift_task_switch_real = dlsym(RTLD_NEXT, "swift_task_switch");
  swift_task_alloc_real = dlsym(RTLD_NEXT, "swift_task_alloc");
}

__attribute__((destructor)) static void finish(void) {
  printf("hops %ld, allocations %ld\n", swift_task_switch_calls / 1000,
         swift_task_alloc_calls / 1000);
}
