target_sources(xltoAnalysis PRIVATE Names.cpp Why.cpp)
