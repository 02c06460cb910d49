public func publicFunc() { print("publicFunc was called") }

public func unusedPublicFunc() { print("unusedPublicFunc was called") }
