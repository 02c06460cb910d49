add_executable(xlto-unit
  ConstantDataTest.cpp
  SolverTest.cpp
  SwiftAbiTest.cpp
  TextTest.cpp)
target_link_libraries(xlto-unit PRIVATE xltoAnalysis GTest::gtest_main)
