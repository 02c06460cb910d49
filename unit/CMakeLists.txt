add_executable(xlto-unit
  ConstantDataTest.cpp
  DepthTest.cpp
  DescriptorsTest.cpp
  LifterTest.cpp
  NamesTest.cpp
  ObjectTest.cpp
  PipelineTest.cpp
  PointerSetsTest.cpp
  RetainedTest.cpp
  SolverTest.cpp
  SwiftAbiTest.cpp
  SwiftLimitsTest.cpp
  SwiftSymbolsTest.cpp
  TextTest.cpp)
target_link_libraries(xlto-unit PRIVATE xltoPipeline xltoReport xltoLink GTest::gtest_main)
target_precompile_headers(xlto-unit REUSE_FROM xltoGraph)
# With libc++ installed, LLVM's include folder has a cxxabi.h that libstdc++ rejects.
target_compile_definitions(xlto-unit PRIVATE GTEST_HAS_CXXABI_H_=0)
