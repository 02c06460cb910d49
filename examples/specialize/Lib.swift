public protocol Animal {
  func bark()
}

public struct Cat: Animal {
  public init() {}
  @inline(never) public func bark() { print("the cat says meow") }
}

@inline(never) public func callBark<T: Animal>(_ animal: T) {
  animal.bark()
  print("and that is all it says")
}
