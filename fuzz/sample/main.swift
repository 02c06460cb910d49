// One of each kind of descriptor. It is small, as each input reads all of it.
import Lib

protocol Shape { func area() -> Int }
protocol Solid: Shape { associatedtype Face: Shape }

struct Leaf: Solid, Source {
  typealias Face = Leaf
  var flag: Bool, owners: [Root]
  func area() -> Int { 1 }
  func next() -> (Int8, label: Leaf)? { nil }
}
struct Pair<A: Solid, B> {
  var face: A.Face, rest: B?
  enum Inner<C> { case first(A), second(C, any Shape), none }
}
extension Pair: Shape where B: Shape { func area() -> Int { 2 } }

class Root: Shape {
  var leaf: Leaf?, shape: (any Shape)?
  func area() -> Int { 3 }
}
class Child: Root { override func area() -> Int { 4 } }
class Box<T: Shape> { var value: T?, action: (() -> Void)? }
class Crate<T: Shape>: Box<T> {}
private class Client: Base { override func size() -> Int { 5 } }
