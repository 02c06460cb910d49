"""An interface in the style of COM: a class to C++, a struct of function pointers to C. Each side calls the other's."""

from c_values import DEFINITIONS, Signature, random_signature
from clang_build import Module
from clang_project import SYSTEM_HEADERS, Project


def add_interface(project: Project) -> list[str]:
    """Returns statements that use it."""
    dice = project.dice
    name = dice.name("Interface")
    signatures = [random_signature(dice) for _ in dice.times(1, 2)]
    slots = [(dice.name("slot"), dice.pick(signatures)) for _ in dice.times(2, 5)]

    def body(signature: Signature) -> str:
        return f"{{ note({dice.number()}, {signature.digest()}); {signature.give(f'{dice.number()}u')} }}"

    pure = " ".join(f"virtual {each.result} {slot}({each.declare()}) = 0;" for slot, each in slots)
    project.types.append(f"struct {name} {{ {pure} }};")
    pointers = " ".join(f"{each.result} (*{slot})({each.declare(f'{name} *self')});" for slot, each in slots)
    c_side = Module(f"{name}.c", "native" if dice.chance(0.15) else "bitcode")
    project.extra_modules.append(c_side)
    c_side.text += [*(f"#include <{header}>" for header in SYSTEM_HEADERS), DEFINITIONS]
    c_side.text.append(f"void note(unsigned, unsigned); typedef struct {name} {name};")
    c_side.text.append(f"typedef struct {{ {pointers} }} Table; struct {name} {{ const Table *table; }};")

    makers = []
    for _ in dice.times(1, 3):
        maker = dice.name("make")
        makers.append(maker)
        project.declarations.append(f'extern "C" {name} *{maker}();')
        if dice.chance(0.6):
            methods = " ".join(f"{each.result} {slot}({each.declare()}) {body(each)}" for slot, each in slots)
            text = f"struct {maker}Class : {name} {{ {methods} }};\n{name} *{maker}() {{ return new {maker}Class; }}"
            project.somewhere().text.append(text)
            continue
        for slot, each in slots:
            c_side.text.append(f"static {each.result} {maker}{slot}({each.declare(f'{name} *self')}) {body(each)}")
        table = f"static {dice.maybe(0.7, 'const ')}Table table = {{{', '.join(maker + slot for slot, _ in slots)}}};"
        place = dice.pick((f"static {name} one; {name} *made = &one;", f"{name} *made = malloc(sizeof *made);"))
        c_side.text.append(f"{name} *{maker}(void) {{ {table} {place} made->table = &table; return made; }}")

    statements = []
    for _ in dice.times(1, 4):
        caller, (slot, each) = dice.name("call"), dice.pick(slots)
        if dice.chance(0.5):
            call = each.take(f"object->{slot}({each.arguments('9u')})")
            project.define(f"unsigned {caller}({name} *object)", f"return {call};")
        else:
            project.declarations.append(f'extern "C" unsigned {caller}({name} *);')
            prepare, callee = dice.pick(
                (
                    ("", f"object->table->{slot}"),
                    ("", f"object->table->{slot}"),
                    ("static const Table *volatile table; table = object->table;", f"table->{slot}"),
                    (f"static __typeof__(*object->table->{slot}) *volatile f; f = object->table->{slot};", "f"),
                    ("static volatile Table copy; copy = *object->table;", f"copy.{slot}"),
                )
            )
            call = each.take(f"{callee}({each.arguments('9u', 'object')})")
            c_side.text.append(f"unsigned {caller}({name} *object) {{ {prepare} return {call}; }}")
        for maker in dice.some(makers, 1, 3):
            # Arithmetic hides where the object goes.
            made = dice.pick((f"{maker}()", f"({name} *)((uintptr_t){maker}() ^ zero)"))
            statements.append(f"note({dice.number()}, {caller}({made}));")
    return statements
