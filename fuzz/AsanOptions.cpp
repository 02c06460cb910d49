/// libLLVM is not instrumented, so it would not undo the poison that inline
/// code puts on containers and allocators.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" const char *__asan_default_options() {
  return "detect_container_overflow=0:allow_user_poisoning=0";
}
