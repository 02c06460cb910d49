open class A {
  public init() {}
  @inline(never) public func foo1() { print("A.foo1 was called") }
  @inline(never) open func foo2() { print("A.foo2 was called") }
}

@inline(never) public func makeA() -> A { A() }
