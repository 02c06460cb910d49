add_library(xltoPasses STATIC
  DeadFunctions.cpp
  DeadTables.cpp
  Devirtualize.cpp
  Exclusivity.cpp
  Existentials.cpp
  FoldFunctions.cpp
  InlinedCode.cpp
  MetadataCaches.cpp
  Optimizer.cpp
  Options.cpp
  PruneNative.cpp
  ReferenceCounts.cpp
  Simplifier.cpp
  SwiftCompatibility.cpp
  SwiftCoroutines.cpp
  Unpin.cpp
  specialize/Bindings.cpp
  specialize/Copyable.cpp
  specialize/Folder.cpp
  specialize/Frames.cpp
  specialize/Growth.cpp
  specialize/Guards.cpp
  specialize/Handles.cpp
  specialize/Importer.cpp
  specialize/Specialize.cpp
  specialize/ValueWitnesses.cpp)
target_link_libraries(xltoPasses PUBLIC xltoAnalysis)
