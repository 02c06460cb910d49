"""Swift functions that take two values of one type, move them about, and return one."""

import re

from swift_package import Package

# `T` is the type, `k` a small number, and `@` a unique suffix. The first of each pair is a declaration that it needs.
ROUTES = (
    ("", "return k % 2 == 0 ? a : b"),
    ("", "var all = [a, b]; all.append(a); all.swapAt(0, k % 3); return all[1]"),
    ("", "var x = a, y = b; for _ in 0..<k { swap(&x, &y) }; return x"),
    ("", "let table = [0: a, 1: b]; return table[k % 3] ?? a"),
    ("", "let erased: Any = hide(k % 2 == 0 ? a as Any : b as Any); return erased as! T"),
    (
        "",
        "var kept = a; let set = { (v: [T]) in kept = v[0] }, get = { () -> T in kept }\n"
        " if k % 2 == 0 { hide(set)([b]) }; return hide(get)()",
    ),
    ("", "func choose(_ n: Int) -> T { n == 0 ? a : n == 1 ? b : choose(n - 2) }; return choose(k)"),
    ("", "func lazy(_ x: @autoclosure () -> T) -> T { k % 2 == 0 ? x() : b }; return lazy(a)"),
    ("", "return [a, b].lazy.map { ($0, k) }.reversed().dropFirst(k % 2).first!.0"),
    (
        "",
        "let p = UnsafeMutablePointer<T>.allocate(capacity: 2); p.initialize(repeating: a, count: 2); p[k % 2] = b\n"
        "defer { p.deinitialize(count: 2); p.deallocate() }; return p.pointee",
    ),
    (
        "public final class Cell@<V> { public var value: V; public init(_ value: V) { self.value = value } }",
        "let cell = Cell@(a), alias = hide(cell); if k % 2 == 0 { alias.value = b }; return cell.value",
    ),
    (
        "public struct Two@<V> { public var first, second: V; public init(_ a: V, _ b: V) { first = a; second = b } }",
        "var two = Two@(a, a); two[keyPath: k % 2 == 0 ? \\Two@<T>.first : \\Two@<T>.second] = b; return two.first",
    ),
    (
        "@frozen public indirect enum Tree@<V> { case leaf(V), node(Tree@, V) }",
        "var tree = Tree@.leaf(a); for _ in 0..<k % 2 { tree = .node(tree, b) }\n"
        "switch hide(tree) { case .leaf(let v), .node(_, let v): return v }",
    ),
    (
        "public struct Thrown@<V>: Error, @unchecked Sendable { public let v: V; public init(_ v: V) { self.v = v } }",
        "do { if k % 2 == 0 { throw Thrown@(a) }; return b } catch { return (error as! Thrown@<T>).v }",
    ),
)


class Routes:
    def __init__(self, package: Package) -> None:
        self.package = package
        self._chosen = package.dice.some(ROUTES, 1, 4)

    def through(self, kind: str, first: str, second: str) -> str:
        dice = self.package.dice
        suffix = dice.name("_")
        declaration, body = (re.sub(r"\b@", suffix, text) for text in dice.pick(self._chosen))
        self.package.add(declaration)
        if dice.chance(0.5):
            self.package.function(f"route{suffix}<T>(_ a: T, _ b: T, _ k: Int) -> T", body)
        else:
            self.package.add(f"public typealias T{suffix} = {kind}")
            escaping = "@escaping " * ("->" in kind)
            header = f"route{suffix}(_ a: {escaping}T, _ b: {escaping}T, _ k: Int) -> T"
            self.package.function(*(re.sub(r"\bT\b", f"T{suffix}", text) for text in (header, body)))
        return f"route{suffix}({first} as {kind}, {second} as {kind}, {dice.between(0, 5)})"
