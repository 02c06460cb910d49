# Where LLVM's programs are on the machine that xlto will run on.
string(REPLACE "${CMAKE_SYSROOT}/" "/" llvm_tools "${LLVM_TOOLS_BINARY_DIR}")
set(clang ${llvm_tools}/clang)
target_compile_definitions(xltoDriver PUBLIC
  XLTO_VERSION="${PROJECT_VERSION}"
  XLTO_CLANG="${clang}"
  XLTO_LLD="${llvm_tools}/ld.lld")

add_executable(ld.xlto ld.xlto.cpp)
target_link_libraries(ld.xlto PRIVATE xltoDriver xltoWraps)
# It saves a sixth of a link's time. A sanitizer brings its own allocator.
find_library(JEMALLOC jemalloc)
if(JEMALLOC AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize AND NOT XLTO_FUZZ)
  target_link_libraries(ld.xlto PRIVATE ${JEMALLOC})
endif()
add_executable(xlto::ld.xlto ALIAS ld.xlto)
# For drivers that choose a linker by its name.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK ld.xlto ${PROJECT_BINARY_DIR}/bin/wasm-ld.xlto SYMBOLIC)

add_executable(xlto xlto.cpp Ask.cpp BuildPlan.cpp CargoOutput.cpp Commands.cpp Run.cpp RuntimeLibraries.cpp)
target_link_libraries(xlto PRIVATE xltoDriver CLI11::CLI11)
add_dependencies(xlto ld.xlto)
add_executable(xlto::xlto ALIAS xlto)

add_library(xltoPlugin MODULE Plugin.cpp)
target_link_libraries(xltoPlugin PRIVATE xltoDriver)
target_link_options(xltoPlugin PRIVATE LINKER:-z,defs)
set_target_properties(xltoPlugin PROPERTIES
  OUTPUT_NAME xlto
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# What `xlto run` has a build call in place of its compilers.
function(add_stand_in template TOOL)
  foreach(name ${ARGN})
    configure_file(stand-ins/${template}.in ${PROJECT_BINARY_DIR}/lib/xlto/${name} @ONLY)
  endforeach()
endfunction()
configure_file(stand-ins/common.sh ${PROJECT_BINARY_DIR}/lib/xlto/common.sh COPYONLY)
add_stand_in(rustc ${clang} rustc)
add_stand_in(linker "" linker/ld.lld)
add_stand_in(gcc "" linker/gcc)
add_stand_in(wasm-ld "" wasm/wasm-ld)
add_stand_in(swiftbuild "" swiftbuild)
add_stand_in(swift-link "" swift-link)
add_stand_in(xlto-cc "" compilers/xlto-cc)
add_stand_in(compiler ${clang}
  compilers/cc compilers/gcc compilers/clang compilers/clang-${LLVM_VERSION_MAJOR})
add_stand_in(compiler ${clang}++
  compilers/c++ compilers/g++ compilers/clang++ compilers/clang++-${LLVM_VERSION_MAJOR})
add_stand_in(ld ${llvm_tools}/llvm-objcopy compilers/ld compilers/ld.bfd compilers/ld.gold)
add_stand_in(objcopy ${llvm_tools}/llvm-objcopy
  compilers/objcopy compilers/llvm-objcopy compilers/llvm-objcopy-${LLVM_VERSION_MAJOR})
foreach(tool ar nm ranlib)
  add_stand_in(tool ${llvm_tools}/llvm-${tool} compilers/${tool} compilers/gcc-${tool} compilers/llvm-${tool})
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/xltoCache.cmake ${PROJECT_BINARY_DIR}/lib/cmake/xlto/xltoCache.cmake COPYONLY)
