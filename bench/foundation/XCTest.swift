// A stand-in for XCTest. It prints no values and no messages, as that would keep their descriptions and mirrors alive.

@_exported import Foundation

private var failed = false

private func say(_ line: String) {
  fputs(line + "\n", stdout)
  fflush(stdout)
}

private func check(_ file: StaticString, _ line: UInt, _ holds: () throws -> Bool) {
  if (try? holds()) != true {
    failed = true
    say(file.description + ":" + String(line) + ": assertion failed")
  }
}

/// With no argument the program lists its tests. With a test's name, it runs that one and exits.
public func offer<Case: XCTestCase>(_ name: String, _ make: () -> Case, _ test: (Case) throws -> Void) {
  guard CommandLine.argc > 1 else { return say(name) }
  guard strcmp(CommandLine.unsafeArgv[1]!, name) == 0 else { return }
  say(name + " started")
  var skipped = false
  Case.setUp()
  let instance = make()
  instance.name = name
  do {
    try instance.setUpWithError()
    instance.setUp()
    try test(instance)
  } catch is XCTSkip {
    skipped = true
  } catch {
    failed = true
    say("an error was thrown")
  }
  instance.tearDown()
  Case.tearDown()
  say(name + (failed ? " failed" : skipped ? " skipped" : " passed"))
  exit(failed ? 1 : 0)
}

open class XCTestCase {
  public final var name = ""
  public final var continueAfterFailure = true
  fileprivate final var expectations: [XCTestExpectation] = []

  public init() {}
  open class func setUp() {}
  open class func tearDown() {}
  open func setUpWithError() throws {}
  open func setUp() {}
  open func tearDown() {}
}

public final class XCTestExpectation: @unchecked Sendable {
  public var expectedFulfillmentCount = 1
  public var assertForOverFulfill = false
  public var isInverted = false
  private let lock = NSLock()
  private var count = 0
  fileprivate var isFulfilled: Bool { lock.withLock { count >= expectedFulfillmentCount } }

  public init(description: String = "") {}
  public func fulfill() { lock.withLock { count += 1 } }
}

extension XCTestCase {
  public func measure(_ block: () -> Void) { block() }

  public func expectation(description: String) -> XCTestExpectation {
    expectations.append(XCTestExpectation())
    return expectations.last!
  }

  public func wait(for all: [XCTestExpectation], timeout: Double, file: StaticString = #file, line: UInt = #line) {
    let end = Date(timeIntervalSinceNow: timeout)
    while Date() < end && !all.allSatisfy({ $0.isFulfilled }) {
      if !RunLoop.current.run(mode: .default, before: Date(timeIntervalSinceNow: 0.01)) { usleep(1000) }
    }
    check(file, line) { all.allSatisfy { $0.isFulfilled != $0.isInverted } }
    expectations.removeAll { one in all.contains { $0 === one } }
  }

  public func waitForExpectations(timeout: Double, handler: ((Error?) -> Void)? = nil) {
    wait(for: expectations, timeout: timeout)
    handler?(nil)
  }
}

public struct XCTSkip: Error {
  public init(_ message: @autoclosure () -> String? = nil) {}
}

public func XCTSkipIf(_ condition: Bool, _ message: @autoclosure () -> String? = nil) throws {
  if condition { throw XCTSkip() }
}

private struct UnexpectedNil: Error {}

public func XCTUnwrap<T>(
  _ value: @autoclosure () throws -> T?, _ message: @autoclosure () -> String = "",
  file: StaticString = #file, line: UInt = #line
) throws -> T {
  if let value = try value() { return value }
  check(file, line) { false }
  throw UnexpectedNil()
}

public func XCTFail(_ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line) {
  check(file, line) { false }
}

public func XCTAssertThrowsError<T>(
  _ value: @autoclosure () throws -> T, _ message: @autoclosure () -> String = "",
  file: StaticString = #file, line: UInt = #line, _ handler: (Error) -> Void = { _ in }
) {
  do {
    _ = try value()
    check(file, line) { false }
  } catch {
    handler(error)
  }
}

public func XCTAssert(
  _ value: @autoclosure () throws -> Bool,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try value() }
}

public func XCTAssertTrue(
  _ value: @autoclosure () throws -> Bool,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try value() }
}

public func XCTAssertFalse(
  _ value: @autoclosure () throws -> Bool,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try !value() }
}

public func XCTAssertNil(
  _ value: @autoclosure () throws -> Any?,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try value() == nil }
}

public func XCTAssertNotNil(
  _ value: @autoclosure () throws -> Any?,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try value() != nil }
}

public func XCTAssertNoThrow<T>(
  _ value: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { _ = try value(); return true }
}

public func XCTAssertIdentical(
  _ a: @autoclosure () throws -> AnyObject?, _ b: @autoclosure () throws -> AnyObject?,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() === b() }
}

public func XCTAssertEqual<T: Equatable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() == b() }
}

public func XCTAssertNotEqual<T: Equatable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() != b() }
}

public func XCTAssertEqual<T: Numeric>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T, accuracy: T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try isNear(a(), b(), accuracy) }
}

public func XCTAssertLessThan<T: Comparable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() < b() }
}

public func XCTAssertLessThanOrEqual<T: Comparable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() <= b() }
}

public func XCTAssertGreaterThan<T: Comparable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() > b() }
}

public func XCTAssertGreaterThanOrEqual<T: Comparable>(
  _ a: @autoclosure () throws -> T, _ b: @autoclosure () throws -> T,
  _ message: @autoclosure () -> String = "", file: StaticString = #file, line: UInt = #line
) {
  check(file, line) { try a() >= b() }
}

private func isNear<T: Numeric>(_ a: T, _ b: T, _ accuracy: T) -> Bool {
  a == b || (a.magnitude > b.magnitude ? a - b : b - a).magnitude <= accuracy.magnitude
}
