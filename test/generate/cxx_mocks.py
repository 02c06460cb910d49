"""What mocking libraries do to a virtual call. They find its slot as the ABI says: in a pointer to the member."""

from clang_project import Project
from cxx_classes import Class, Hierarchy

UNPROTECT = "uintptr_t page = getpagesize(); mprotect((void *)((uintptr_t)slot & -page), page, PROT_READ | PROT_WRITE);"

# Each leads the call of `hidden`, an object that LLVM cannot see, to `hook`. The second text undoes it.
PATCHED_SLOT = (
    f"void *volatile *slot = *(void ***)hidden + index; void *original = *slot;\n{UNPROTECT} *slot = hook;",
    "*slot = original;",
)
REPLACED_TABLE = (
    "void *volatile *pointer = (void **)hidden; void *original = *pointer;\n"
    "void **table = (void **)calloc(index + 1, sizeof(void *)); table[index] = hook; *pointer = table;",
    "*pointer = original;",
)
MADE_OBJECT = (
    "void **table = new void *[index + 4]; for (size_t i = 0; i < index + 4; i++) table[i] = hook;\n"
    "void **mock = (void **)calloc(1, sizeof *object); *mock = table; hidden = (decltype(object))mock;",
    "free(mock);",
)


def mocked_call(project: Project, hierarchy: Hierarchy, view: Class) -> str | None:
    """The body of a function of `object`, if the class has a method that can be mocked."""
    dice = project.dice
    methods = [each for each in view.declared if each.form == "plain"]
    # The compiler binds the calls of a final class.
    if not methods or view.is_final:
        return None
    method, hook, caller = dice.pick(methods), dice.name("hook"), dice.name("call")
    signature = method.signature
    attempt = f"n = {caller}(hidden);"
    if hierarchy.may_throw and dice.chance(0.4):
        # One function stands for every unexpected call, whatever its signature.
        project.define(f"void {hook}(void *self)", f"throw {dice.number()};")
        attempt = f"try {{ {attempt} }} catch (int thrown) {{ n = thrown; }}"
    else:
        body = f"note({dice.number()}, {signature.digest()}); {signature.give(f'{dice.number()}u')}"
        project.define(f"{signature.result} {hook}({signature.declare(f'{view.name} *self')})", body)
    call = hierarchy.call("hidden->", method, f"{dice.number()}u")
    project.define(f"unsigned {caller}({view.name} *volatile hidden)", f"return {call};")
    change, undo = dice.pick((PATCHED_SLOT, REPLACED_TABLE, MADE_OBJECT))
    if dice.is_wasm:
        change = change.replace(UNPROTECT, "")
    else:
        project.include("sys/mman.h")
        project.include("unistd.h")
    lines = [
        f"auto member = &{view.name}::{method.name}; size_t index; memcpy(&index, &member, sizeof index);",
        f"index /= sizeof(void *); void *hook = (void *){hook}; {view.name} *volatile hidden = object; unsigned n;",
        change,
        # The hook is stored as a `void *`, which the compiler may take for no part of any vtable.
        f'asm volatile("" ::: "memory"); {attempt} asm volatile("" ::: "memory");',
        undo,
        f"return n + {caller}(object);",
    ]
    return "\n".join(lines)
