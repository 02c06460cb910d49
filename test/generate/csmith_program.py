"""csmith's programs, which have many pointers, unions and volatile accesses. Each call is sent through a pointer."""

from dice import Dice
from program import Program, random_options

# Prototypes start a line and end it, and calls are indented.
INDIRECT_CALLS = r"""
s/^static .*(func_[0-9]+)\(.*\);$/&\n__typeof__(\1) *to_\1 = \1;/
/^ /s/func_[0-9]+\(/to_&/g"""


def generate(dice: Dice) -> Program:
    flags = f"{dice.pick(('-O0', '-O1', '-O2', '-O2', '-O3', '-Os'))} {dice.pick(('-flto', '-flto', '-flto=thin'))}"
    return Program(
        {"indirect.sed": INDIRECT_CALLS},
        [
            f"csmith --seed {dice.seed} --max-funcs {dice.between(3, 8)} -o direct.c",
            "sed -E -f indirect.sed direct.c > random.c",
            f"clang-22 -w -I/usr/include/csmith {flags} -c random.c",
        ],
        'clang-22 -O2 -flto -fuse-ld=lld random.o --ld-path="$LINKER" -Wl,"$OPTIONS" -o "$OUTPUT"',
        random_options(dice),
    )
