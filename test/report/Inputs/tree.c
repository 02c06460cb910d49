// Data of known sizes. `top` reaches `shared` in two ways, and `onlyLeft` in one.
#define NODE(name, size, ...)                                                  \
  const struct {                                                               \
    const void *next[2];                                                       \
    char bytes[(size) - 16];                                                   \
  } name = {{__VA_ARGS__}, #name}

NODE(shared, 304, 0);
NODE(onlyLeft, 208, 0);
#ifdef GROWN
NODE(added, 400, 0);
NODE(addedAbove, 96, &added);
NODE(left, 112, &shared, &onlyLeft);
NODE(right, 80, &shared, &addedAbove);
#else
NODE(left, 112, &shared, &onlyLeft);
NODE(right, 48, &shared);
#endif
NODE(top, 32, &left, &right);
NODE(unusedData, 720, &shared);

void unusedCode(void) { __asm__ volatile("" : : "r"(&unusedData)); }
void show(const void *node) { __asm__ volatile("" : : "r"(node) : "memory"); }
void _start(void) {
  show(&top);
  __builtin_trap();
}
