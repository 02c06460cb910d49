// The dead-table example, written to need nothing of Swift's runtime. Lib.ll and
// main.ll are its compiled form, so it links on a machine without Swift:
//
//   swiftc -O -wmo -disable-cmo -lto=llvm-full -emit-ir -parse-as-library \
//     -module-name Lib -emit-module Lib.swift -o Lib.ll
//   swiftc -O -wmo -lto=llvm-full -emit-ir -I. -module-name main main.swift -o main.ll
import Glibc

func say(_ text: StaticString) { _ = write(1, text.utf8Start, text.utf8CodeUnitCount) }

public protocol P {
  func foo()
  func unusedMethod()
}

public struct S: P {
  var x = 0, y = 0
  public init() {}
  public func foo() { say("S.foo was called\n") }
  public func unusedMethod() { say("S.unusedMethod was called\n") }
}

public func useP<T: P>(_ value: T) { value.foo() }

public struct UnusedType: P {
  var x = 0, y = 0, z = 0
  public func foo() { say("UnusedType.foo was called\n") }
  public func unusedMethod() { say("UnusedType.unusedMethod was called\n") }
}
