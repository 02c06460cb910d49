add_library(xltoGraph STATIC
  ir/Graph.cpp
  ir/Parser.cpp
  ir/Printer.cpp)
target_link_libraries(xltoGraph PUBLIC LLVM)
add_subdirectory(solve)

add_library(xltoAnalysis STATIC
  abi/ConstantData.cpp
  abi/Libc.cpp
  abi/References.cpp
  abi/itanium/Runtime.cpp
  abi/itanium/Vtables.cpp
  abi/rust/Vtables.cpp
  abi/swift/Callbacks.cpp
  abi/swift/Convention.cpp
  abi/swift/DescriptorReader.cpp
  abi/swift/Dialect.cpp
  abi/swift/Fields.cpp
  abi/swift/MangledName.cpp
  abi/swift/MemoryEffects.cpp
  abi/swift/Program.cpp
  abi/swift/Runtime.cpp
  abi/swift/Symbols.cpp
  abi/swift/model/CoreImage.cpp
  abi/swift/model/Declarations.cpp
  abi/swift/model/Evaluator.cpp
  abi/swift/model/Known.cpp
  abi/swift/model/LibraryBodies.cpp
  abi/swift/model/Reader.cpp
  abi/swift/model/StandardLibrary.cpp
  abi/swift/model/TypeNames.cpp
  abi/swift/model/Types.cpp
  abi/swift/model/ValueLayout.cpp
  flow/Operations.cpp
  flow/PointerFlow.cpp
  flow/PointerSets.cpp
  lift/Assumptions.cpp
  lift/Evidence.cpp
  lift/Heat.cpp
  lift/Lift.cpp
  lift/native/Atoms.cpp
  lift/native/HiddenPointers.cpp
  lift/native/LiftNative.cpp
  lift/native/Places.cpp
  lift/native/SwiftRules.cpp
  lift/swift/Accesses.cpp
  lift/swift/Allocation.cpp
  lift/swift/ByHand.cpp
  lift/swift/Calls.cpp
  lift/swift/Dispatch.cpp
  lift/swift/Exposure.cpp
  lift/swift/Flow.cpp
  lift/swift/FrontEnd.cpp
  lift/swift/Memory.cpp
  lift/swift/Origins.cpp
  lift/swift/Reflection.cpp
  lift/swift/Selectors.cpp
  lift/swift/Shape.cpp
  lift/swift/Targets.cpp
  lift/swift/TypeUses.cpp
  lift/tables/ByHand.cpp
  lift/tables/Find.cpp
  lift/tables/Foreign.cpp
  lift/tables/FrontEnd.cpp
  lift/tables/Signatures.cpp
  lift/tables/Sites.cpp
  lift/tables/Targets.cpp
  lift/tables/Unwinding.cpp
  link/Mergeable.cpp
  link/Standalone.cpp
  link/UsedLists.cpp
  link/World.cpp
  native/CodeSplitter.cpp
  native/Inputs.cpp
  native/JumpTables.cpp
  native/Object.cpp
  native/Rewriter.cpp
  native/Symbols.cpp
  native/Trust.cpp
  support/Cache.cpp
  support/Subprocess.cpp
  support/WriteFile.cpp)
target_link_libraries(xltoAnalysis PUBLIC xltoGraph)
add_subdirectory(report)

add_library(xltoLld STATIC
  link/Collection.cpp
  link/CommandLine.cpp
  link/Lld.cpp
  link/NativeLink.cpp
  link/ObjectCache.cpp
  link/Reproducer.cpp
  link/RustLibraries.cpp
  link/Survey.cpp
  link/ThinModules.cpp
  parts/DebugUnits.cpp
  parts/DeferredPasses.cpp
  parts/Partition.cpp
  parts/Parts.cpp
  parts/Split.cpp
  parts/StableNames.cpp)
target_link_libraries(xltoLld PUBLIC
  xltoAnalysis ${LLD_ELF} ${LLD_COMMON} LLVM ZLIB::ZLIB ${ZSTD})

# The calls from lld into LLVM that xlto steps between. If a signature changes,
# its __real_ symbol is undefined and the build fails.
function(wrap_llvm_function name symbol)
  target_compile_definitions(xltoLld PRIVATE XLTO_${name}_SYMBOL="${symbol}")
  target_link_options(xltoLld INTERFACE LINKER:--wrap=${symbol})
endfunction()
wrap_llvm_function(GET_FILE
  _ZN4llvm12MemoryBuffer7getFileERKNS_5TwineEbbbSt8optionalINS_5AlignEE)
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
