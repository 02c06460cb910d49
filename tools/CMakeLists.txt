add_executable(ld.xlto ld.xlto.cpp Link.cpp)
target_link_libraries(ld.xlto PRIVATE xltoPasses xltoLld)

add_executable(xlto xlto.cpp Commands.cpp RuntimeLibraries.cpp)
target_link_libraries(xlto PRIVATE xltoPasses CLI11::CLI11)
target_compile_definitions(xlto PRIVATE
  XLTO_VERSION="${PROJECT_VERSION}"
  XLTO_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
add_dependencies(xlto ld.xlto)

install(TARGETS ld.xlto xlto)
