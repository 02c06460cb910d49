add_library(xltoPasses STATIC
  DeadFunctions.cpp
  DeadTables.cpp
  Devirtualize.cpp
  FoldFunctions.cpp
  Optimizer.cpp
  Options.cpp
  Specialize.cpp
  SwiftCompatibility.cpp
  SwiftCoroutines.cpp
  Unpin.cpp)
target_link_libraries(xltoPasses PUBLIC xltoAnalysis)
