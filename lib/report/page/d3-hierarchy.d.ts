// The part of d3-hierarchy 1 that the page uses. Debian has no types for it.
declare namespace d3 {
  interface Tree<T> {
    data: T;
    parent: Tree<T> | null;
    depth: number;
    value: number;
    x0: number;
    y0: number;
    x1: number;
    y1: number;
    children?: Tree<T>[];
    sum(valueOf: (data: T) => number): Tree<T>;
    eachBefore(visit: (node: Tree<T>) => void): Tree<T>;
  }
  interface Treemap {
    <T>(root: Tree<T>): Tree<T>;
    size(size: [number, number]): Treemap;
    round(round: boolean): Treemap;
    paddingInner(pixels: number): Treemap;
    paddingOuter(pixels: (node: Tree<unknown>) => number): Treemap;
    paddingTop(pixels: (node: Tree<unknown>) => number): Treemap;
  }
  function hierarchy<T>(root: T, childrenOf: (data: T) => T[] | undefined): Tree<T>;
  function treemap(): Treemap;
}
