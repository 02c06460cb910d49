"""Rust programs of three crates, with a random graph of traits of which only some methods are called."""

import re
from dataclasses import dataclass

from dice import Dice
from program import Program, random_options
from rust_foreign import Interface
from rust_library import SNIPPETS

# For each type: a value made from `n`, and a number made from `v`.
VALUES = {
    "u32": ("n", "v"),
    "u64": ("(n as u64) << 9", "(v >> 7) as u32"),
    "bool": ("n % 2 == 0", "v as u32"),
    "f64": ("n as f64", "v as u32"),
    "u128": ("(n as u128) << 60", "(v >> 61) as u32"),
    "()": ("()", "0"),
    "(u8, u32)": ("(n as u8, n)", "v.0 as u32 ^ v.1"),
    "[u32; 2]": ("[n, 1]", "v[0] ^ v[1]"),
    "[u64; 5]": ("[n as u64; 5]", "v[3] as u32"),
    "&'static str": ('&"dispatch"[n as usize % 8..]', "v.len() as u32"),
    "String": ("n.to_string()", "v.len() as u32"),
    "Option<Box<u32>>": ("(n % 3 > 0).then(|| Box::new(n))", "v.map_or(0, |b| *b)"),
    "Box<dyn Fn(u32) -> u32>": ("Box::new(move |m| m ^ n)", "v(3)"),
}

PRELUDE = """
pub use std::{any::Any, fmt::Debug, rc::Rc, sync::Arc};
pub trait Value { fn make(n: u32) -> Self; fn digest(self) -> u32; }
pub fn note(place: u32, value: u32) { println!("{place} {value}"); }
pub struct Noisy(pub u32);
impl Drop for Noisy { fn drop(&mut self) { note(self.0, 0) } }
pub static FUEL: std::sync::atomic::AtomicI32 = std::sync::atomic::AtomicI32::new(40);
pub fn has_fuel() -> bool { FUEL.fetch_sub(1, std::sync::atomic::Ordering::Relaxed) > 0 }
pub static ARMED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
pub fn armed(work: impl FnOnce() -> u32) -> u32 {
    ARMED.store(true, std::sync::atomic::Ordering::Relaxed);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    ARMED.store(false, std::sync::atomic::Ordering::Relaxed);
    result.unwrap_or(9)
}
"""
# The first lets the value escape. xlto can follow the others.
HIDERS = (
    "pub fn hide<T>(value: T) -> T { std::hint::black_box(value) }",
    "#[inline(never)] pub fn hide<T>(value: T) -> T { if std::hint::black_box(false) { panic!() } value }",
    "pub fn hide<T>(value: T) -> T { let mut all = vec![value]; all.reserve(std::hint::black_box(9)); all.remove(0) }",
)
RECEIVERS = ("&self",) * 5 + ("&mut self", "self: Box<Self>", "self: Rc<Self>")
CRATES = ("base", "middle", "main")


@dataclass(frozen=True)
class Method:
    name: str
    receiver: str
    parameters: tuple[str, ...]
    result: str
    has_default: bool

    def header(self) -> str:
        parameters = "".join(f", p{index}: {kind}" for index, kind in enumerate(self.parameters))
        return f"fn {self.name}({self.receiver}{parameters}) -> {self.result}"

    def call(self, receiver: str, number: int) -> str:
        return f"{receiver}.{self.name}({', '.join(f'Value::make({number})' for _ in self.parameters)}).digest()"


@dataclass(eq=False)
class Trait:
    name: str
    supertraits: list["Trait"]
    # Those of the standard library.
    extras: list[str]
    methods: list[Method]

    def ancestors(self) -> list["Trait"]:
        return list(dict.fromkeys([self, *(each for parent in self.supertraits for each in parent.ancestors())]))

    def callable_through(self, *receivers: str) -> list[Method]:
        return [method for each in self.ancestors() for method in each.methods if method.receiver in receivers]

    def has(self, extra: str) -> bool:
        return any(extra in each.extras for each in self.ancestors())


class Writer:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.crates: dict[str, list[str]] = {
            name: ["#![allow(unused, improper_ctypes, improper_ctypes_definitions, non_snake_case)]"] for name in CRATES
        }
        self.crates["base"] += [PRELUDE, dice.pick(HIDERS)]
        self.crates["middle"].append("pub use base::*;")
        self.crates["main"].append("use middle::*;")
        self.kinds = ["u32", "u32", *dice.some(VALUES, 0, 4)]
        self.unwinds = dice.chance(0.8)
        self.interface = Interface(dice) if dice.chance(0.5) else None
        self.traits: list[Trait] = []
        self.makers: dict[Trait, list[str]] = {}
        for kind in dict.fromkeys(self.kinds):
            make, digest = VALUES[kind]
            self.crates["base"].append(
                f"impl Value for {kind} {{ fn make(n: u32) -> Self {{ {make} }}"
                f" fn digest(self) -> u32 {{ let v = self; {digest} }} }}"
            )

    def write(self) -> Program:
        dice = self.dice
        for _ in dice.times(2, 6):
            self.add_trait()
        steps = [self.use(dice.pick(self.traits)) for _ in dice.times(4, 10)]
        names = [name for name in SNIPPETS if self.unwinds or name != "panic"]
        steps += [self.snippet(SNIPPETS[name]) for name in dice.some(names, 1, 5)]
        if self.interface:
            self.crates[dice.pick(CRATES)] += self.interface.rust
            steps += self.interface.steps
        if dice.chance(0.3):
            steps.append(self.count_distinct_functions())
        calls = "".join(f"    note({dice.number()}, {step});\n" for step in dice.some(steps, len(steps), len(steps)))
        self.crates["main"].append(f"fn main() {{\n{calls}}}")
        return self.build()

    def build(self) -> Program:
        dice = self.dice
        common = f"rustc --edition 2021 -L. -Cpanic={'unwind' if self.unwinds else 'abort'}"
        common += dice.maybe(0.1, " -g") + dice.maybe(0.3, " -Csymbol-mangling-version=v0")
        native = dice.pick(("", "", "", "", "base", "middle"))
        levels = dice.some("0123333sz", 1, 2)

        def rustc(crate: str, uses: str) -> str:
            form = "" if crate == native else " -Clinker-plugin-lto"
            units = dice.pick((1, 1, 4))
            return f"{common}{form} -Copt-level={dice.pick(levels)} -Ccodegen-units={units} {uses} {crate}.rs"

        link = rustc("main", "--extern middle") + dice.maybe(0.1, " -Ctarget-feature=+crt-static")
        link += ' -Clinker=clang-22 -Clink-arg=-fuse-ld=lld -Clink-arg=--ld-path="$LINKER" -Clink-arg=-Wl,"$OPTIONS"'
        files = {f"{name}.rs": "\n".join(text) for name, text in self.crates.items()}
        commands = [rustc("base", "--crate-type rlib"), rustc("middle", "--crate-type rlib --extern base")]
        if self.interface:
            command, output = self.interface.compile()
            files[self.interface.file] = "\n".join(self.interface.foreign)
            commands.append(command)
            link += f" -Clink-arg={output}"
        # rustc shows what the linker prints only if it is asked to.
        link += ' -Wlinker-messages -o "$OUTPUT"'
        return Program(files, commands, link, random_options(dice))

    def add_trait(self) -> None:
        dice = self.dice
        methods = [
            Method(
                dice.name("method"),
                dice.pick(RECEIVERS) if index else "&self",
                tuple(dice.pick(self.kinds) for _ in dice.times(0, 2)),
                dice.pick(self.kinds),
                dice.chance(0.3),
            )
            for index in dice.times(1, 4)
        ]
        extras = [each for each in ("Debug", "Any") if dice.chance(0.25)]
        trait = Trait(dice.name("Trait"), dice.some(self.traits, 0, 2), extras, methods)
        self.traits.append(trait)
        bounds = [*(each.name for each in trait.supertraits), *extras]
        bounds = [*dice.some(bounds, len(bounds), len(bounds)), "Send", "Sync"]
        items = [each.header() + (self.body(trait, each, "1") if each.has_default else ";") for each in methods]
        items.insert(dice.between(0, len(items)), dice.maybe(0.2, f"fn {dice.name('sized')}() where Self: Sized {{}}"))
        self.crates["base"].append("\n    ".join([f"pub trait {trait.name}: {' + '.join(bounds)} {{", *items]) + "\n}")

    def body(self, trait: Trait, method: Method, state: str) -> str:
        dice = self.dice
        number = " ^ ".join([state, *(f"p{index}.digest()" for index in range(len(method.parameters)))])
        lines = [f"let mut n: u32 = {number};", dice.maybe(0.8, f"note({dice.number()}, n);")]
        if dice.chance(0.15):
            lines.append(f"if has_fuel() {{ n ^= {self.some_call(trait, 'self')}; }}")
        if self.unwinds and dice.chance(0.1):
            lines.append("if ARMED.swap(false, std::sync::atomic::Ordering::Relaxed) { panic!() }")
        return f" {{ {' '.join(lines)} Value::make(n) }}"

    def some_call(self, trait: Trait, receiver: str) -> str:
        return self.dice.pick(trait.callable_through("&self")).call(receiver, self.dice.number())

    def define(self, crate: str, header: str, body: str) -> None:
        attribute = self.dice.pick(("", "#[inline(never)] ", "#[inline(never)] ", "#[inline] "))
        self.crates[crate].append(f"{attribute}pub fn {header} {{\n{body}\n}}")

    def add_type(self, trait: Trait, crate: str) -> str:
        """Returns a value of a new type."""
        dice = self.dice
        name = dice.name("Type")
        field, value = dice.pick((("()", "()"), ("u8", "1"), ("String", '"text".into()'), ("[u128; 2]", "[3; 2]")))
        generic = dice.maybe(0.3, "<T: Debug + Send + Sync + 'static>")
        kind = f"{name}<T>" if generic else name
        text = [f"#[derive(Debug)] pub struct {name}{generic}(u32, {'T' if generic else field});"]
        if dice.chance(0.4):
            text.append(f"impl{generic} Drop for {kind} {{ fn drop(&mut self) {{ note({dice.number()}, self.0) }} }}")
        for each in trait.ancestors():
            own = [method for method in each.methods if not method.has_default or dice.chance(0.4)]
            items = [method.header() + self.body(each, method, "self.0") for method in own]
            text.append("\n    ".join([f"impl{generic} {each.name} for {kind} {{", *items]) + "\n}")
        self.crates[crate] += text
        return f"{name}({dice.number()}, {{ let field: {field} = {value}; field }})"

    def boxed(self, trait: Trait) -> str:
        dice = self.dice
        finer = [each for each in self.traits if each is not trait and trait in each.ancestors()]
        if finer and dice.chance(0.4):
            return f"(hide({self.boxed(dice.pick(finer))}) as Box<dyn {trait.name}>)"
        makers = self.makers.setdefault(trait, [])
        if not makers or dice.chance(0.4):
            crate = dice.pick(("base", "middle"))
            first, second = self.add_type(trait, crate), self.add_type(trait, crate) if dice.chance(0.3) else ""
            body = f"if n % 2 == 0 {{ return Box::new({second}) }}\n" * bool(second) + f"Box::new({first})"
            makers.append(dice.name("make"))
            self.define(crate, f"{makers[-1]}(n: u32) -> Box<dyn {trait.name}>", body)
        return f"{dice.pick(makers)}(hide({dice.number()}))"

    def use(self, trait: Trait) -> str:
        dice = self.dice
        name, parent = dice.name("use"), dice.pick(trait.ancestors())
        owning = dice.pick(trait.callable_through("&self", "&mut self", "self: Box<Self>"))
        shared = dice.pick(trait.callable_through("&self", "self: Rc<Self>"))
        bodies = [
            owning.call("object", dice.number()),
            f"let object: Rc<dyn {trait.name}> = object.into(); {shared.call('hide(object.clone())', dice.number())}",
            f"let parent: &dyn {parent.name} = hide(&*object); {self.some_call(parent, 'parent')}",
            f"if hide({dice.pick(('true', 'false'))}) {{ {self.some_call(trait, 'object')} }}"
            f" else {{ {self.some_call(trait, 'object')} }}",
            f"(0..hide(3)).fold(0, |n, _| n ^ {self.some_call(trait, 'object')})",
            f"let method = hide(|p: &dyn {trait.name}| {self.some_call(trait, 'p')}); method(&*object)",
            "size_of_val(&*object) as u32",
        ]
        if trait.has("Debug"):
            bodies.append('println!("{object:?}"); 0')
        if trait.has("Any"):
            bodies.append("(hide(object) as Box<dyn Any>).is::<u32>() as u32")
        if self.unwinds:
            call = self.some_call(trait, "object")
            bodies.append(f"armed(move || {{ let _guard = Noisy({dice.number()}); {call} }})")
        header = f"{name}(mut object: Box<dyn {trait.name}>) -> u32"
        self.define(dice.pick(CRATES), header, dice.pick(bodies))
        return " ^ ".join(f"{name}({self.boxed(trait)})" for _ in dice.times(1, 2))

    def count_distinct_functions(self) -> str:
        """Functions with equal bodies, which the program tells apart by their addresses."""
        dice = self.dice
        bodies = [f"note({dice.number()}, n); n ^ {dice.number()}" for _ in dice.times(1, 2)]
        # Whether rustc merges equal functions of one crate depends on how it is compiled.
        names = []
        for crate in CRATES:
            for body in bodies:
                names.append(dice.name("listener"))
                # An inline function may have a copy, and so an address, in each unit that uses it.
                self.crates[crate].append(f"#[inline(never)] pub fn {names[-1]}(n: u32) -> u32 {{ {body} }}")
        functions = ", ".join(f"{name} as fn(u32) -> u32" for name in [*names, dice.pick(names)])
        count = "all.iter().filter(|g| **g as usize == *f as usize).count() as u32"
        return f"{{ let all = hide([{functions}]); all.iter().map(|f| f({count})).sum() }}"

    def snippet(self, text: str) -> str:
        dice = self.dice
        trait, name = dice.pick(self.traits), dice.name("library")
        text = re.sub(r"\bK\b", trait.name, text)
        text = re.sub("NUMBER", lambda _: str(dice.number()), text)
        text = re.sub(r"CALL\((\w+)\)", lambda match: self.some_call(trait, match[1]), text)
        self.define(dice.pick(CRATES[:2]), f"{name}(object: &'static dyn {trait.name}) -> u32", text)
        return f"{name}(Box::leak({self.boxed(trait)}))"


def generate(dice: Dice) -> Program:
    return Writer(dice).write()
