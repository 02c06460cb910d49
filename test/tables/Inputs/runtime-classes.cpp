// A vtable for each class whose objects the C++ runtime hands out with its
// exceptions, or with its streams.

#include <iostream>
#include <locale>
#include <system_error>
#include <typeinfo>

template <class Base> struct Derived : Base {
  Derived() = default;
};

#ifdef STREAMS
// clang declares a method without its signature while a type in it is
// incomplete.
template <class Char>
static void *make(int Kind, std::ostreambuf_iterator<Char> = nullptr,
                  std::istreambuf_iterator<Char> = {}, std::streampos = 0) {
  switch (Kind) {
  case 0:
    return new Derived<std::basic_streambuf<Char>>;
  case 1:
    return new Derived<std::ctype<Char>>;
  case 2:
    return new Derived<std::codecvt<Char, char, std::mbstate_t>>;
  case 3:
    return new Derived<std::num_put<Char>>;
  default:
    return new Derived<std::num_get<Char>>;
  }
}

void *makeNarrow(int Kind) { return make<char>(Kind); }
void *makeWide(int Kind) { return make<wchar_t>(Kind); }
#else
template <> struct Derived<std::error_category> : std::error_category {
  const char *name() const noexcept override { return ""; }
  std::string message(int) const override { return ""; }
};

template <> struct Derived<std::type_info> : std::type_info {
  Derived() : type_info("") {}
};

void *makeType() { return new Derived<std::type_info>; }
void *makeException() { return new Derived<std::exception>; }
void *makeCategory() { return new Derived<std::error_category>; }
#endif
