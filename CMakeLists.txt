cmake_minimum_required(VERSION 3.21)
project(xlto VERSION 0.1.0 LANGUAGES C CXX)

if(NOT PROJECT_IS_TOP_LEVEL)
  # The linker should be fast, whatever kind of build it serves.
  add_compile_options(-O2)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
option(XLTO_WERROR "Treat compiler warnings as errors" OFF)
option(XLTO_FUZZ "Build with sanitizers, and link the fuzzers; needs Clang" OFF)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(CLI11 REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)
find_library(LLD_ELF lldELF REQUIRED HINTS ${LLVM_LIBRARY_DIR})
find_library(LLD_COMMON lldCommon REQUIRED HINTS ${LLVM_LIBRARY_DIR})
find_package(ZLIB REQUIRED)
find_library(ZSTD zstd REQUIRED)

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${XLTO_WERROR}>:-Werror>)
# The pass plugin is a shared library. Programs get the same flag, and not -fPIE,
# so that they can share its precompiled header.
add_compile_options(-fPIC)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options(-fno-rtti)
endif()
if(XLTO_FUZZ)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined -fuse-ld=lld)
endif()

add_subdirectory(lib)
add_subdirectory(passes)
add_subdirectory(tools)
include(cmake/Precompile.cmake)
configure_file(cmake/xltoProject.cmake lib/cmake/xlto/xltoProject.cmake COPYONLY)
include(cmake/xltoEnable.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  # Another project needs only the linker, and the driver to read its reports.
  set_target_properties(xltoPlugin PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

include(cmake/Install.cmake)
add_subdirectory(test)

find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(unit)
endif()
add_subdirectory(fuzz)
