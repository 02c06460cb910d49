"""Writes a C program of this many functions, about 100 instructions each. It may give one of them a new string."""

import sys

count = int(sys.argv[1])
edited = int(sys.argv[2]) if len(sys.argv) > 2 else None
print("#include <stdio.h>\nstatic volatile unsigned state = 1;")
for index in range(count):
    body = "".join(f"state = state * {2 * step + 3} + {index};" for step in range(25))
    extra = 'puts("edited");' if index == edited else ""
    print(f'[[gnu::noinline]] static void step{index}(void) {{ {body} if (!state) puts("step {index}"); {extra} }}')
print("int main(void) {", *(f"step{index}();" for index in range(count)), 'printf("%u\\n", state); }')
