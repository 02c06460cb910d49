"""An interface between Rust and C or C++. Each side calls the other's, with values that each lowers in its own way."""

from dataclasses import dataclass

from dice import Dice
from native_files import NativeFiles

SCALARS = {
    "u8": "unsigned char",
    "u32": "unsigned",
    "u64": "unsigned long",
    "u128": "unsigned __int128",
    "f32": "float",
    "f64": "double",
}


@dataclass(frozen=True)
class Slot:
    name: str
    parameters: tuple[str, ...]
    result: str

    def declare_in_c(self, *first: str) -> str:
        return ", ".join([*first, *(f"{kind} p{index}" for index, kind in enumerate(self.parameters))])

    def declare_in_rust(self) -> str:
        parameters = "".join(f", p{index}: {kind}" for index, kind in enumerate(self.parameters))
        return f"(this: *const Object{parameters}) -> {self.result}"

    # The rest is valid in all three languages.
    def body(self, place: int) -> str:
        digest = " ^ ".join(f"from{kind}(p{index})" for index, kind in enumerate(self.parameters))
        return f"{{ return to{self.result}({digest} ^ {place}); }}"

    def call(self, callee: str, number: int, *first: str) -> str:
        arguments = ", ".join([*first, *(f"to{kind}({number})" for kind in self.parameters)])
        return f"from{self.result}({callee}({arguments}))"


class Interface:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.is_cxx = dice.chance(0.6)
        self.file = "foreign.cpp" if self.is_cxx else "foreign.c"
        self.rust: list[str] = []
        self.foreign: list[str] = []
        kinds = [self._add_kind() for _ in dice.times(2, 5)]
        # With more, the registers run out, and compilers do not agree on what then becomes of a wide integer.
        self._slots = [
            Slot(dice.name("slot"), tuple(dice.some(kinds, 1, 2)), dice.pick(kinds)) for _ in dice.times(2, 5)
        ]
        self._declare_object()
        makers = [self._foreign_maker(), *(self._rust_maker() for _ in dice.times(0, 1))]
        makers += [self._foreign_maker() for _ in dice.times(0, 1)]
        # Each is a Rust expression of type `u32`.
        self.steps = [self._step(dice.pick(makers)) for _ in dice.times(2, 6)]

    def compile(self) -> tuple[str, str]:
        """The command, and the file to link."""
        dice = self.dice
        flags = f"-w -fPIC {dice.pick(('-O1', '-O2', '-O2', '-Os'))}{' -fno-rtti -fno-exceptions' * self.is_cxx} -c"
        if dice.chance(0.75):
            return f"clang-22 {flags} {dice.pick(('-flto', '-flto=thin'))} {self.file}", "foreign.o"
        return NativeFiles(dice).object_or_archive(f"{dice.pick(('clang-22', 'gcc'))} {flags} {self.file}", "foreign")

    def _add_kind(self) -> str:
        dice = self.dice
        name = dice.name("Kind")
        fields = {dice.name("field"): dice.pick(list(SCALARS)) for _ in range(dice.pick((1, 1, 1, 2, 2, 3)))}
        members = ", ".join(f"{field}: {kind}" for field, kind in fields.items())
        values = ", ".join(f"{field}: (n % 251 + {at}) as {kind}" for at, (field, kind) in enumerate(fields.items()))
        self.rust += [
            f"#[repr(C)] pub struct {name} {{ {members} }}",
            f"pub fn to{name}(n: u32) -> {name} {{ {name} {{ {values} }} }}",
            f"pub fn from{name}(v: {name}) -> u32 {{ {' + '.join(f'v.{field} as u32' for field in fields)} }}",
        ]
        members = " ".join(f"{SCALARS[kind]} {field};" for field, kind in fields.items())
        stores = " ".join(f"v.{field} = n % 251 + {at};" for at, field in enumerate(fields))
        total = " + ".join(f"(unsigned)v.{field}" for field in fields)
        self.foreign += [
            f"typedef struct {{ {members} }} {name};",
            f"static {name} to{name}(unsigned n) {{ {name} v; {stores} return v; }}",
            f"static unsigned from{name}({name} v) {{ return {total}; }}",
        ]
        return name

    def _declare_object(self) -> None:
        slots = ", ".join(f'pub {each.name}: extern "C" fn{each.declare_in_rust()}' for each in self._slots)
        self.rust.append(f"#[repr(C)] pub struct Table {{ {slots} }}")
        self.rust.append("#[repr(C)] pub struct Object { pub table: &'static Table }")
        if self.is_cxx:
            self.foreign.append(f"struct Object {{ {self._methods()} }};")
            return
        slots = " ".join(f"{each.result} (*{each.name})({each.declare_in_c('Object *')});" for each in self._slots)
        self.foreign.append(f"typedef struct Object Object; typedef struct {{ {slots} }} Table;")
        self.foreign.append("struct Object { const Table *table; };")

    def _methods(self) -> str:
        return " ".join(
            f"virtual {each.result} {each.name}({each.declare_in_c()}) {each.body(self.dice.number())}"
            for each in self._slots
        )

    def _export(self, definition: str, declaration: str) -> None:
        self.foreign.append('extern "C" ' * self.is_cxx + definition)
        self.rust.append(f'extern "C" {{ pub fn {declaration}; }}')

    def _foreign_maker(self) -> str:
        name = self.dice.name("make")
        if self.is_cxx:
            self.foreign.append(f"struct {name}Class : Object {{ {self._methods()} }} {name}Object;")
        else:
            self.foreign += [
                f"static {each.result} {name}{each.name}({each.declare_in_c('Object *self')}) "
                + each.body(self.dice.number())
                for each in self._slots
            ]
            functions = ", ".join(name + each.name for each in self._slots)
            self.foreign.append(f"const Table {name}Table = {{{functions}}}; Object {name}Object = {{&{name}Table}};")
        self._export(f"Object *{name}(void) {{ return &{name}Object; }}", f"{name}() -> *const Object")
        return name

    def _rust_maker(self) -> str:
        name = self.dice.name("make")
        self.rust += [
            f'extern "C" fn {name}{each.name}{each.declare_in_rust()} {each.body(self.dice.number())}'
            for each in self._slots
        ]
        table = ", ".join(f"{each.name}: {name}{each.name}" for each in self._slots)
        self.rust.append(f"pub fn {name}() -> *const Object {{ &Object {{ table: &Table {{ {table} }} }} }}")
        return name

    def _step(self, maker: str) -> str:
        dice = self.dice
        slot, name = dice.pick(self._slots), dice.name("call")
        header = f"{name}(object: *const Object) -> u32"
        if dice.chance(0.6):
            call = slot.call(f"((*object).table.{slot.name})", dice.number(), "object")
            self.rust.append(f"pub unsafe fn {header} {{ {call} }}")
        else:
            path, first = ("object->", ()) if self.is_cxx else ("object->table->", ("object",))
            call = slot.call(path + slot.name, dice.number(), *first)
            self._export(f"unsigned {name}(Object *object) {{ return {call}; }}", header)
        return f"unsafe {{ {name}(hide({maker}())) }}"
