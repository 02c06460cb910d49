struct Shape {
  virtual ~Shape() {}
  virtual int area() = 0;
  virtual void save(double) = 0;
  virtual int corner(int Index);
};
Shape *make(int Kind);

extern "C" {
int sum(int Count, int (*Term)(int));
int encode(int Codec, int Value);
}
