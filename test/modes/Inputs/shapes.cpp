#include "shapes.h"
#include <stdio.h>

int Shape::corner(int Index) { return Index * 90; }

struct Square : Shape {
  int area() override { return 4; }
  void save(double) override { puts("never saved"); }
};

struct Circle : Shape {
  int area() override { return 3; }
  void save(double) override { puts("nor this"); }
};

Shape *make(int Kind) {
  if (Kind % 4)
    return new Square;
  return new Circle;
}
