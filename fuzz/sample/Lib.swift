// Built with library evolution, so that its clients have the resilient forms.
public protocol Source {
  associatedtype Item
  func next() -> Item?
}
open class Base {
  public init() {}
  open func size() -> Int { 0 }
}
