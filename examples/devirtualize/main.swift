import Lib

@inline(never) func callBoth(_ a: A) {
  a.foo1()
  a.foo2()
}

callBoth(makeA())
