"""csmith's programs: no dispatch, but many pointers, unions and volatile accesses."""

from dice import Dice
from program import Program


def generate(seed: int) -> Program:
    dice = Dice(seed)
    # The rules for tables look only at programs that take a function's address.
    driver = """int csmith_main(void);
static int unused(void) { return 1; }
int (*entries[])(void) = {csmith_main, unused};
int main(int count, char **arguments) { return entries[count - 1](); }"""
    flags = f"-w -I/usr/include/csmith {dice.pick(('-O0', '-O1', '-O2', '-O3', '-Os'))}"
    flags += f" {dice.pick(('-flto', '-flto', '-flto=thin'))}"
    return Program(
        {"driver.c": driver},
        [
            f"csmith --seed {seed} --no-argc --max-funcs {dice.between(3, 10)} -o random.c",
            f"clang-22 {flags} -Dmain=csmith_main -c random.c",
            f"clang-22 {flags} -c driver.c",
        ],
        'clang-22 -O2 -flto -fuse-ld=lld driver.o random.o --ld-path="$LINKER" -Wl,"$OPTION" -o "$OUTPUT"',
    )
