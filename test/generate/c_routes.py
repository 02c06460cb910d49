"""Functions that take three values of a type `T`, move them through memory, and return one. Valid in C and C++.

Every place that is read holds one of the three, so a route is defined whatever its random offsets are.
"""

from collections.abc import Callable
from dataclasses import dataclass

from clang_project import Project
from dice import Dice


@dataclass(frozen=True)
class Route:
    """`@` stands for a unique suffix, and `k` is a small number that the optimizer may not know."""

    body: str
    helpers: str = ""
    header: str = "stdlib.h"


# These need a `T` that is one pointer.
WORD_ROUTES = {
    "integer": Route("static volatile uintptr_t word; word = (uintptr_t)a; return (T@)word;"),
    "xor": Route("uintptr_t both = (uintptr_t)a ^ (uintptr_t)b; both += zero; return (T@)(both ^ (uintptr_t)b);"),
    "difference": Route("uintptr_t gap = (uintptr_t)a - (uintptr_t)b + zero; return (T@)((uintptr_t)b + gap);"),
    "tag": Route("uint64_t tagged = (uint64_t)(uintptr_t)a << 4 | k; tagged += zero; return (T@)(tagged >> 4);"),
    "mask": Route("uintptr_t m = -(uintptr_t)(k & 1); return (T@)(((uintptr_t)a & m) | ((uintptr_t)b & ~m));"),
    "halves": Route(
        "volatile uint32_t low = (uint32_t)(uintptr_t)a, high = (uint32_t)((uint64_t)(uintptr_t)a >> 32);\n"
        "return (T@)((uint64_t)high << 32 | low);"
    ),
    "bit-field": Route("static struct { uint64_t tag : 7, word : 57; } s; s.word = (uintptr_t)a; return (T@)s.word;"),
    "double": Route("volatile double number = (double)(uintptr_t)a; return (T@)(uintptr_t)number;"),
    "wide": Route(
        "volatile Wide w = (Wide)(uintptr_t)a << 8 * sizeof a | (uintptr_t)b;\n"
        "return (T@)(uintptr_t)(w >> 8 * sizeof a);"
    ),
    "vector": Route(
        "typedef uintptr_t Two __attribute__((vector_size(2 * sizeof(uintptr_t))));\n"
        "volatile Two two = {(uintptr_t)a, (uintptr_t)b}; Two swapped = __builtin_shufflevector(two, two, 1, 0);\n"
        "return (T@)swapped[k % 2];"
    ),
    "text": Route(
        'char text[32]; void *back; snprintf(text, 32, "%p", (void *)a); sscanf(text, "%p", &back); return (T@)back;'
    ),
    "assembly": Route('T@ out; __asm__("" : "=r"(out) : "0"(a)); return out;'),
    "exchange": Route(
        "static T@ cell; __atomic_store_n(&cell, a, __ATOMIC_RELEASE);\n"
        "T@ old = __atomic_exchange_n(&cell, b, __ATOMIC_SEQ_CST);\n"
        "return k % 2 ? old : __atomic_load_n(&cell, __ATOMIC_ACQUIRE);"
    ),
    "compare-exchange": Route(
        "static T@ cell; cell = a; T@ seen = k % 2 ? a : b;\n"
        "__atomic_compare_exchange_n(&cell, &seen, c, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);\n"
        "return k % 3 ? cell : seen;"
    ),
    "atomic-or": Route(
        "static uintptr_t cell; cell = 0; __atomic_fetch_or(&cell, (uintptr_t)a, __ATOMIC_SEQ_CST); return (T@)cell;"
    ),
    "thread-key": Route(
        "pthread_key_t key; pthread_key_create(&key, 0); pthread_setspecific(key, (void *)a);\n"
        "T@ back = (T@)pthread_getspecific(key); pthread_key_delete(key); return back;",
        header="pthread.h",
    ),
}

ANY_ROUTES = {
    "choice": Route("return k % 3 == 0 ? a : k % 3 == 1 ? b : c;"),
    "rotation": Route("while (k--) { T@ first = a; a = b; b = c; c = first; } return a;"),
    "thread-local": Route("static __thread T@ cells[2]; cells[0] = a; cells[1] = b; return cells[k % 2];"),
    "previous": Route("static T@ last; static int has; T@ old = has ? last : b; last = a; has = 1; return old;"),
    "bytes": Route(
        "T@ out = b; for (size_t i = zero; i < sizeof(T@); i++) ((char *)&out)[i] = ((char *)&a)[i]; return out;"
    ),
    "pieces": Route(
        "T@ out = b; size_t cut = 1 + k % (sizeof(void *) - 1); memcpy(&out, &a, cut);\n"
        "memcpy((char *)&out + cut, (char *)&a + cut, sizeof(T@) - cut); return out;"
    ),
    "unaligned": Route(
        "char buffer[2 * sizeof(T@) + 16]; memcpy(buffer + k, &a, sizeof(T@));\n"
        "memcpy(buffer + k + sizeof(T@), &b, sizeof(T@)); memcpy(&c, buffer + k + zero, sizeof(T@)); return c;"
    ),
    "union": Route(
        "U@ u; u.value = a; return pass@(u).value;",
        "typedef union { double real[(sizeof(T@) + 7) / 8]; T@ value; unsigned half[2]; } U@;\n"
        "__attribute__((noinline)) static U@ pass@(U@ u) { static U@ kept; kept = u; return kept; }",
    ),
    "packed": Route(
        "P@ p = {1, a, b}; return k % 2 ? pass@(p).first : pass@(p).second;",
        "typedef struct __attribute__((packed)) { char tag; T@ first, second; } P@;\n"
        "__attribute__((noinline)) static P@ pass@(P@ p) { p.tag += zero; return p; }",
    ),
    "realloc": Route(
        "T@ *all = (T@ *)malloc(2 * sizeof(T@)); all[0] = a; all[1] = b;\n"
        "all = (T@ *)realloc(all, 4096 * sizeof(T@)); all[2] = c; c = all[k % 3]; free(all); return c;"
    ),
    "arena": Route(
        "T@ *first = (T@ *)take@(), *second = (T@ *)take@();\n"
        "*first = a; *second = b; return *(k % 2 ? first : second);",
        "static void *take@(void) {\n"
        "  static char *arena; static size_t used; if (!arena) arena = (char *)calloc(8, sizeof(T@));\n"
        "  used = (used + sizeof(T@)) % (8 * sizeof(T@)); return arena + used;\n}",
    ),
    "aligned": Route(
        "char raw[sizeof(T@) + 64]; T@ *at = (T@ *)(((uintptr_t)raw + 31) & ~(uintptr_t)31);\n"
        "memcpy(at, &a, sizeof(T@)); memcpy(&b, raw + ((char *)at - raw) + zero, sizeof(T@)); return b;"
    ),
    "rebase": Route(
        "T@ from[3] = {a, b, c}, to[3] = {c, a, b}; T@ *volatile at = from + k % 3;\n"
        "return *(T@ *)((char *)to + ((char *)at - (char *)from));"
    ),
    "varargs": Route(
        "return nth@(k % 3, a, b, c);",
        "static T@ nth@(unsigned n, ...) {\n"
        "  va_list list; va_start(list, n); T@ v = va_arg(list, T@);\n"
        "  while (n--) v = va_arg(list, T@);\n  va_end(list); return v;\n}",
    ),
    "qsort": Route(
        "E@ all[3] = {{5, a}, {k * 2, b}, {1, c}}; qsort(all, 3, sizeof(E@), order@); return all[0].value;",
        "typedef struct { unsigned key; T@ value; } E@;\n"
        "static int order@(const void *x, const void *y) { return (int)((E@ *)x)->key - (int)((E@ *)y)->key; }",
    ),
    "container": Route(
        "N@ second = {b, {0}}, first = {a, {&second.link}}; return last@(&first.link, k);",
        "typedef struct L@ { struct L@ *next; } L@; typedef struct { T@ value; L@ link; } N@;\n"
        "__attribute__((noinline)) static T@ last@(L@ *at, unsigned k) {\n"
        "  while (k-- && at->next) at = at->next;\n  return ((N@ *)((char *)at - offsetof(N@, link)))->value;\n}",
    ),
    "flexible": Route(
        "F@ *f = (F@ *)malloc(sizeof(F@) + 2 * sizeof(T@)); f->head = a; f->rest[0] = b; f->rest[1] = c;\n"
        "c = k % 3 ? f->rest[k % 2] : f->head; free(f); return c;",
        "typedef struct { T@ head; unsigned size; T@ rest[]; } F@;",
    ),
    "offsets": Route(
        "S@ s = {a, 0, b, c}; static const size_t at[] = {offsetof(S@, x), offsetof(S@, y), offsetof(S@, z)};\n"
        "return *(T@ *)((char *)&s + at[k % 3]);",
        "typedef struct { T@ x; int gap; T@ y, z; } S@;",
    ),
    "variable-array": Route("T@ all[k + 2]; all[0] = b; all[k + 1] = a; return all[k % 2 ? 0 : k + 1];"),
    # Without `volatile`, LLVM's own LTO can return the value from before `setjmp`.
    "longjmp": Route(
        "static jmp_buf back; static T@ volatile kept; kept = b;\n"
        "if (setjmp(back)) return kept;\nkept = a; longjmp(back, 1);",
        header="setjmp.h",
    ),
    "pipe": Route(
        "int ends[2]; if (pipe(ends)) return c;\n"
        "write(ends[1], &a, sizeof a); read(ends[0], &b, sizeof b); close(ends[0]); close(ends[1]); return b;",
        header="unistd.h",
    ),
    "thread": Route(
        "T@ both[2] = {a, b}; pthread_t thread; void *result; pthread_create(&thread, 0, work@, both);\n"
        "pthread_join(thread, &result); return *(T@ *)result;",
        "static void *work@(void *both) { ((T@ *)both)[1] = *(T@ *)both; return (T@ *)both + 1; }",
        "pthread.h",
    ),
}

LOW_TAG = Route("volatile uintptr_t tagged = (uintptr_t)a | k % 4; return (T@)(tagged & ~(uintptr_t)3);")
WRAPPED_FREE = Route(
    "T@ *block = (T@ *)malloc(sizeof(T@)); *block = a;\n"
    "spied_copy = &b; spied_size = sizeof b; free(block); spied_size = 0; return b;"
)


def spelled(dice: Dice) -> Route:
    """The address becomes text, digit by digit, and the C library reads it."""
    letter, prefix, parse = dice.pick((("char", "", "strtoull"), ("wchar_t", "L", "wcstoull")))
    base = dice.pick((8, 10, 16))
    digit = dice.pick((f'{prefix}"0123456789abcdef"[digit]', "digit < 10 ? '0' + digit : 'a' + digit - 10"))
    return Route(
        f"{letter} text[25] = {{0}}; uintptr_t rest = (uintptr_t)a;\n"
        f"for (int i = 24; i--; rest /= {base}) {{ unsigned digit = rest % {base}; text[i] = {digit}; }}\n"
        f"return (T@)(uintptr_t){parse}(text, 0, {base});",
        header="wchar.h",
    )


def storage(dice: Dice, kind: str, name: str, count: int) -> str:
    return dice.pick(
        (
            f"{kind} {name}[{count}];",
            f"static {kind} {name}[{count}];",
            f"{kind} *{name} = ({kind} *)malloc({count} * sizeof({kind}));",
        )
    )


def index(dice: Dice, low: int, high: int) -> str:
    """Somewhere from `low` to `high`, with as much known about it as the dice say."""
    start, stride = dice.between(low, high), dice.between(1, 3)
    return dice.pick((f"{start}", f"{start}", f"({start} + k % {(high - start) // stride + 1} * {stride})"))


def shuffled_array(dice: Dice) -> Route:
    count = dice.between(4, 12)
    lines = [storage(dice, "T@", name, count) for name in "xy"]
    lines += [f"{name}[{at}] = {dice.pick('abccc')};" for name in "xy" for at in range(count)]
    for _ in dice.times(1, 4):
        length = dice.between(1, count - 1)
        target, source = (f"({dice.pick('xy')} + {index(dice, 0, count - length)})" for _ in range(2))
        size = dice.pick((f"{length}", f"(zero + {length})"))
        lines.append(
            dice.pick(
                (
                    f"memmove({target}, {source}, {size} * sizeof(T@));",
                    f"for (size_t i = 0; i < {size}; i += {dice.between(1, 3)}) {target}[i] = {source}[i];",
                    f"for (size_t i = 0; i < {size}; i++) {target}[i] = {source}[{length - 1} - i];",
                    f"for (T@ *end = {target}, *p = end + {size}, *q = {source}; p != end;) *--p = *q++;",
                    f"{{ T@ old = *{target}; *{target} = *{source}; *{source} = old; }}",
                )
            )
        )
    return Route("\n".join([*lines, f"return {dice.pick('xy')}[{index(dice, 0, count - 1)}];"]))


def shuffled_records(dice: Dice) -> Route:
    def members(kinds: list[str]) -> str:
        return " ".join(
            dice.maybe(0.3, f"char gap{at}[{dice.between(1, 12)}]; ") + kind for at, kind in enumerate(kinds)
        )

    def inner() -> str:
        return f"{dice.pick('xy')}[{index(dice, 0, 1)}]." + dice.pick(("one", f"many[{index(dice, 0, 1)}]"))

    def leaf() -> str:
        return dice.pick((f"{inner()}.u", f"{inner()}.v", f"{dice.pick('xy')}[{index(dice, 0, 1)}].own"))

    helpers = (
        f"typedef struct {{ {members(['T@ u;', 'T@ v;'])} }} Inner@;\n"
        f"typedef struct {{ {members(dice.some(['Inner@ one;', 'Inner@ many[2];', 'T@ own;'], 3, 3))} }} Outer@;\n"
        "__attribute__((noinline)) static Inner@ flip@(Inner@ i) { T@ u = i.u; i.u = i.v; i.v = u; return i; }\n"
        "__attribute__((noinline)) static void move@(void *to, void *from, size_t n) { memmove(to, from, n); }"
    )
    leaves = ["own", *(f"{part}.{field}" for part in ("one", "many[0]", "many[1]") for field in "uv")]
    lines = [storage(dice, "Outer@", name, 2) for name in "xy"]
    for name in "xy":
        fill = " ".join(f"{name}[i].{path} = {dice.pick('abccc')};" for path in leaves)
        lines.append(f"for (unsigned i = 0; i < 2; i++) {{ {fill} }}")
    for _ in dice.times(1, 4):
        moves = (
            f"{inner()} = {inner()};",
            f"{inner()} = flip@({inner()});",
            f"{leaf()} = {leaf()};",
            f"x[{index(dice, 0, 1)}] = y[{index(dice, 0, 1)}];",
            f"move@(&{inner()}, &{inner()}, sizeof(Inner@));",
            f"move@(&{leaf()}, &{leaf()}, sizeof(T@));",
        )
        lines.append(dice.pick(moves))
    return Route("\n".join([*lines, f"return {leaf()};"]), helpers)


class Routes:
    def __init__(self, project: Project) -> None:
        self.project = project
        dice = project.dice
        missing = ("pthread.h", "setjmp.h", "sys/mman.h", "unistd.h") if dice.is_wasm else ()
        self._any = dice.some((each for each in ANY_ROUTES.values() if each.header not in missing), 1, 4)
        self._word = dice.some((each for each in WORD_ROUTES.values() if each.header not in missing), 0, 2)
        self._word += [spelled(dice)] * dice.chance(0.15) + [LOW_TAG] * 2 * project.build.has_aligned_code
        if project.renaming and dice.chance(0.4):
            self._any.append(WRAPPED_FREE)
        self._shuffles = dice.some((shuffled_array, shuffled_records), 0, 2)
        self._made: dict[str, list[str]] = {}

    def through(self, kind: str, is_word: bool, value: Callable[[], str]) -> str:
        dice = self.project.dice
        made = self._made.setdefault(kind, [])
        name = dice.pick(made) if made and dice.chance(0.25) else self._define(kind, is_word)
        made.append(name)
        return f"{name}({value()}, {value()}, {value()}, {self.project.hidden(dice.between(0, 7))})"

    def _define(self, kind: str, is_word: bool) -> str:
        dice = self.project.dice
        if self._shuffles and dice.chance(0.4):
            route = dice.pick(self._shuffles)(dice)
        else:
            route = dice.pick(self._any + self._word * is_word)
        if route is WRAPPED_FREE:
            self.project.spy_on_free()
        suffix = dice.name("_")
        self.project.include(route.header)
        self.project.declarations.append(f"typedef {kind} T{suffix};")
        parts = ("T@ route@(T@ a, T@ b, T@ c, unsigned k)", route.body, route.helpers)
        prototype, body, helpers = (part.replace("@", suffix) for part in parts)
        self.project.define(prototype, body, helpers)
        return f"route{suffix}"
