# fuzz/run builds these, with XLTO_FUZZ. Without it they serve only scripts/lint.
add_library(xltoFuzzing OBJECT EXCLUDE_FROM_ALL AsanOptions.cpp Entry.cpp Sample.cpp)
target_link_libraries(xltoFuzzing PUBLIC xltoReport xltoLink)
target_link_options(xltoFuzzing INTERFACE -fsanitize=fuzzer)
target_precompile_headers(xltoFuzzing REUSE_FROM xltoGraph)

foreach(name Descriptors Names Object Report Xir)
  string(TOLOWER fuzz-${name} target)
  add_executable(${target} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${target} PRIVATE xltoFuzzing)
  target_precompile_headers(${target} REUSE_FROM xltoGraph)
endforeach()

if(XLTO_FUZZ AND TARGET xlto-unit)
  target_sources(xlto-unit PRIVATE AsanOptions.cpp)
endif()
