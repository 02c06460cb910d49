// What the tests would take from Bundle, from Foundation's internals, or from another file of tests.

import XCTest

/// The files in the folder $RESOURCES.
struct Resources {
  var infoDictionary: [String: Any]? { ["CFBundleName": "TestFoundation"] }

  func path(forResource name: String, ofType suffix: String?) -> String? {
    let path = String(cString: getenv("RESOURCES")) + "/" + name + (suffix.map { "." + $0 } ?? "")
    return access(path, R_OK) == 0 ? path : nil
  }

  func url(forResource name: String, withExtension suffix: String?) -> URL? {
    path(forResource: name, ofType: suffix).map { URL(fileURLWithPath: $0) }
  }
}

func testBundle() -> Resources { Resources() }

func testBundleName() -> String { "TestFoundation" }

func testData(forResource name: String, withExtension suffix: String, subdirectory: String? = nil) -> Data? {
  let url = testBundle().url(forResource: (subdirectory ?? ".") + "/" + name, withExtension: suffix)
  return url.flatMap { try? Data(contentsOf: $0) }
}

func dateWithString(_ text: String) -> Date {
  let formatter = DateFormatter()
  formatter.locale = Locale(identifier: "en_US")
  formatter.dateFormat = "yyyy-MM-dd HH:mm:ss Z"
  return formatter.date(from: text)!
}

extension Date {
  var nextUp: Date { Date(timeIntervalSinceReferenceDate: timeIntervalSinceReferenceDate.nextUp) }
  var nextDown: Date { Date(timeIntervalSinceReferenceDate: timeIntervalSinceReferenceDate.nextDown) }
}
