# A library for each folder, which may include the layers that it names and all
# that those may. test/layout/layers.test holds the sources to that.
function(add_layer name folder)
  cmake_parse_arguments(layer "ALONE" "" "" ${ARGN})
  set(mode GLOB_RECURSE)
  if(layer_ALONE)
    set(mode GLOB)
  endif()
  file(${mode} sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(xlto${name} STATIC ${sources})
  list(TRANSFORM layer_UNPARSED_ARGUMENTS PREPEND xlto)
  target_link_libraries(xlto${name} PUBLIC ${layer_UNPARSED_ARGUMENTS} LLVM)
  set_property(GLOBAL APPEND PROPERTY XLTO_LAYERS xlto${name})
endfunction()

add_layer(Support lib/support)
add_layer(Graph lib/ir)
add_layer(Solve lib/solve Graph)
add_layer(Target lib/target)
add_layer(Object lib/object Target)
add_layer(Image lib/image Object)
add_layer(Abi lib/abi Image Support)
add_layer(World lib/world Abi Graph)
add_layer(PointerFlow lib/flow/pointers Abi)
add_layer(SwiftFlow lib/flow/swift Abi)
add_layer(Lift lib/lift PointerFlow SwiftFlow Solve World)
add_layer(Query lib/query Lift)
add_layer(Merge lib/merge World)
add_layer(Link lib/link Merge)
add_layer(Parts lib/parts Link)
add_layer(Report lib/report Lift Merge)
add_layer(Repair passes/repair Abi)
add_layer(CommonPasses passes/common Query)
add_layer(SwiftPasses passes/swift CommonPasses Repair)
add_layer(TablePasses passes/tables CommonPasses)
add_layer(Remove passes/remove CommonPasses)
add_layer(Pipeline passes SwiftPasses TablePasses Remove ALONE)
add_layer(Driver lib/driver Pipeline Parts Report)

add_subdirectory(report)
target_link_libraries(xltoLink PRIVATE ${LLD_ELF} ${LLD_WASM} ${LLD_COMMON} ZLIB::ZLIB ${ZSTD})

# The calls from lld into LLVM that ld.xlto steps between. If a signature changes,
# its __real_ symbol is undefined and the build fails.
add_library(xltoWraps INTERFACE)
function(wrap_llvm_function name symbol)
  target_compile_definitions(xltoLink PRIVATE XLTO_${name}_SYMBOL="${symbol}")
  target_link_options(xltoWraps INTERFACE LINKER:--wrap=${symbol})
endfunction()
wrap_llvm_function(GET_FILE
  _ZN4llvm12MemoryBuffer7getFileERKNS_5TwineEbbbSt8optionalINS_5AlignEE)
wrap_llvm_function(CREATE_BINARY _ZN4llvm6object12createBinaryENS_15MemoryBufferRefEPNS_11LLVMContextEb)
wrap_llvm_function(APPEND _ZN4llvm9TarWriter6appendENS_9StringRefES1_)
wrap_llvm_function(CREATE_OUTPUT _ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj)
wrap_llvm_function(CONSTRUCT
  _ZN4llvm3lto3LTOC1ENS0_6ConfigENS0_11ThinBackendEjNS1_7LTOKindE)
wrap_llvm_function(CONSTRUCT_BASE
  _ZN4llvm3lto3LTOC2ENS0_6ConfigENS0_11ThinBackendEjNS1_7LTOKindE)
wrap_llvm_function(ADD
  _ZN4llvm3lto3LTO3addESt10unique_ptrINS0_9InputFileESt14default_deleteIS3_EENS_8ArrayRefINS0_16SymbolResolutionEEE)
wrap_llvm_function(GET_MAX_TASKS _ZNK4llvm3lto3LTO11getMaxTasksEv)
wrap_llvm_function(RUN
  _ZN4llvm3lto3LTO3runESt8functionIFNS_8ExpectedISt10unique_ptrINS_16CachedFileStreamESt14default_deleteIS5_EEEEjRKNS_5TwineEEENS_9FileCacheE)
