// lld owns the control flow of a link, and calls back at a few stops. A
// coroutine turns those calls into one function, which waits for each in turn.

#ifndef XLTO_LINK_PHASES_H
#define XLTO_LINK_PHASES_H

#include "llvm/Support/Error.h"
#include <coroutine>
#include <variant>

namespace xlto {

/// The result of such a function. `Stops` are in the order in which they come.
template <typename... Stops> class Phases {
  using Stop = std::variant<Stops *...>;

public:
  // NOLINTBEGIN(readability-identifier-naming): the language's names.
  struct promise_type {
    Stop Awaited, Current;
    std::string Failure;

    Phases get_return_object() { return Phases(*this); }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(llvm::Error Result) {
      Failure = toString(std::move(Result));
    }
    void unhandled_exception() { std::terminate(); }
  };

  /// Yields the stop, which lasts until the next wait, or null if lld skips it.
  template <typename Wanted> struct Until : std::suspend_always {
    promise_type *State = nullptr;

    void await_suspend(std::coroutine_handle<promise_type> Waiting) {
      State = &Waiting.promise();
      State->Awaited = static_cast<Wanted *>(nullptr);
    }
    Wanted *await_resume() {
      Wanted **At = std::get_if<Wanted *>(&State->Current);
      return At ? *At : nullptr;
    }
  };
  // NOLINTEND(readability-identifier-naming)

  Phases(const Phases &) = delete;
  ~Phases() { Running.destroy(); }

  /// Runs the function until it waits for a later stop, or ends.
  llvm::Error reach(Stop At) {
    promise_type &State = Running.promise();
    assert(State.Current.index() <= At.index() && "stops come in order");
    State.Current = At;
    while (!Running.done() && State.Awaited.index() <= At.index())
      Running.resume();
    return State.Failure.empty()
               ? llvm::Error::success()
               : llvm::createStringError(std::exchange(State.Failure, ""));
  }

private:
  explicit Phases(promise_type &State)
      : Running(std::coroutine_handle<promise_type>::from_promise(State)) {}

  std::coroutine_handle<promise_type> Running;
};

} // namespace xlto

#endif
