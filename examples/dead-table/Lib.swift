public protocol P {
  func foo()
  func unusedMethod()
}

public struct S: P {
  public init() {}
  public func foo() { print("S.foo was called") }
  public func unusedMethod() { print("S.unusedMethod was called") }
}

public func useP<T: P>(_ value: T) { value.foo() }

public class UnusedType: P {
  public var unusedField = 0
  public init() {}
  public func foo() { print("UnusedType.foo was called") }
  public func unusedMethod() { print("UnusedType.unusedMethod was called") }
}
