"""Uses of the C++ library, in which the library calls the program's virtual functions.

`K` is a class, `object` points to one, `CALL(p)` calls some method of `p`, and `@` is a unique suffix.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LibraryUse:
    headers: str
    helpers: str
    body: str
    needs_rtti: bool = False


LIBRARY_USES = {
    "function": LibraryUse(
        "functional",
        "static unsigned plain@(K *p) { return CALL(p); }",
        "std::function<unsigned(K *)> all[] = {plain@, [](K *p) { return CALL(p); },\n"
        "  [a = Big{}, object](K *) { return CALL(object) + fromBig(a); }};\n"
        "auto copy = all[(zero + NUMBER) % 3]; std::swap(copy, all[0]); return all[zero](object);",
    ),
    "function-target": LibraryUse(
        "functional",
        "struct Functor@ { unsigned operator()(K *p) { return CALL(p); } };",
        "std::function<unsigned(K *)> f = Functor@(); if (zero) f = [](K *) { return 1u; };\n"
        "return (*f.target<Functor@>())(object) + strlen(f.target_type().name());",
        needs_rtti=True,
    ),
    "shared-pointer": LibraryUse(
        "memory",
        "struct Owner@ : std::enable_shared_from_this<Owner@> { K *p; ~Owner@() { note(1, CALL(p)); } };",
        "std::shared_ptr<K> first(object, [](K *p) { note(2, CALL(p)); }); std::weak_ptr<K> weak = first;\n"
        "auto owner = std::make_shared<Owner@>(); owner->p = object;\n"
        "std::shared_ptr<void> erased = owner->shared_from_this(); return CALL(weak.lock());",
    ),
    "thread": LibraryUse(
        "thread",
        "",
        "unsigned n = 0; std::thread([&n](K *p) { n = CALL(p); }, object).join(); return n;",
    ),
    "call-once": LibraryUse(
        "mutex", "", "std::once_flag once; unsigned n = 0; std::call_once(once, [&] { n = CALL(object); }); return n;"
    ),
    "streambuf": LibraryUse(
        "ostream",
        "struct Sink@ : std::streambuf {\n  K *p; int overflow(int c) override { note(c, CALL(p)); return c; }\n"
        "  int sync() override { note(3, CALL(p)); return 0; } virtual void unused() { note(4, 4); } };",
        "Sink@ sink; sink.p = object; std::ostream out(&sink); out << NUMBER << std::flush; return out.good();",
    ),
    "facet": LibraryUse(
        "sstream locale",
        "struct Commas@ : std::numpunct<char> {\n  K *p; char do_thousands_sep() const override {\n"
        "  return 'a' + CALL(p) % 9; } std::string do_grouping() const override { return \"\\3\"; } };",
        "auto *commas = new Commas@; commas->p = object; std::ostringstream out;\n"
        "out.imbue(std::locale(out.getloc(), commas)); out << 1234567; return out.str()[1];",
        needs_rtti=True,
    ),
    "exception": LibraryUse(
        "exception",
        "struct Tag@ { virtual ~Tag@() {} virtual unsigned code() { return 1; } };\n"
        "struct Error@ : Tag@, virtual std::exception {\n  K *p; const char *what() const noexcept override {\n"
        '  note(5, CALL(p)); return "error"; } };',
        "Error@ error; error.p = object; std::exception_ptr kept;\n"
        "try { try { throw error; } catch (...) { std::throw_with_nested(Tag@()); } }\n"
        "catch (...) { kept = std::current_exception(); }\n"
        "try { std::rethrow_exception(kept); } catch (Tag@ &outer) {\n"
        "  try { std::rethrow_if_nested(outer); } catch (std::exception &inner) { return *inner.what(); } }\nreturn 0;",
        needs_rtti=True,
    ),
    "error-category": LibraryUse(
        "system_error",
        'struct Category@ : std::error_category {\n  K *p; const char *name() const noexcept override { return "c"; }\n'
        '  std::string message(int) const override { note(6, CALL(p)); return "m"; } };',
        "static Category@ category; category.p = object; return strlen(std::system_error(3, category).what());",
    ),
    "memory-resource": LibraryUse(
        "memory_resource",
        "struct Upstream@ : std::pmr::memory_resource {\n"
        "  K *p; void *do_allocate(size_t n, size_t) override { note(7, CALL(p)); return malloc(n); }\n"
        "  void do_deallocate(void *at, size_t, size_t) override { note(8, CALL(p)); free(at); }\n"
        "  bool do_is_equal(const memory_resource &) const noexcept override { return false; } };",
        "Upstream@ upstream; upstream.p = object;\n"
        "return std::pmr::monotonic_buffer_resource(&upstream).allocate(8) != nullptr;",
    ),
    "containers": LibraryUse(
        "map vector",
        "static unsigned first@(K *p) { return CALL(p); }\nstatic unsigned second@(K *p) { return CALL(p) + 1; }",
        "std::vector<std::pair<K *, unsigned (*)(K *)>> list; std::map<unsigned, unsigned (*)(K *)> map;\n"
        "for (unsigned i = zero; i < 5; i++) list.insert(list.begin() + i / 2, {object, i % 2 ? first@ : second@});\n"
        "for (auto [p, f] : list) map[map.size()] = f;\nreturn map[NUMBER % 5](list[3].first);",
    ),
    "variant": LibraryUse(
        "any variant",
        "struct Visitor@ { unsigned operator()(K *p) { return CALL(p); } unsigned operator()(int n) { return n; } };",
        "std::any boxed = std::variant<int, K *>(object); if (zero) boxed = 1.0; std::any copy = boxed;\n"
        "return std::visit(Visitor@(), *std::any_cast<std::variant<int, K *>>(&copy));",
    ),
    "coroutine": LibraryUse(
        "coroutine",
        "struct Task@ {\n  struct promise_type {\n    unsigned result = 0;\n"
        "    Task@ get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }\n"
        "    std::suspend_always initial_suspend() { return {}; }\n"
        "    std::suspend_always final_suspend() noexcept { return {}; }\n"
        "    void return_value(unsigned n) { result = n; } void unhandled_exception() {} };\n"
        "  std::coroutine_handle<promise_type> handle; };\n"
        "struct Later@ : std::suspend_always { unsigned await_resume() { return zero + 3; } };\n"
        "#undef ARGUMENT\n#define ARGUMENT co_await Later@()\n"
        "__attribute__((noinline)) static Task@ run@(K *p) { unsigned n = CALL(p); co_return n + CALL(p); }\n"
        "#undef ARGUMENT\n#define ARGUMENT 5u",
        "auto handle = run@(object).handle; while (!handle.done()) handle.resume();\n"
        "unsigned n = handle.promise().result; handle.destroy(); return n;",
    ),
}
