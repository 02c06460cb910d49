target_sources(xltoGraph PRIVATE Explain.cpp Liveness.cpp Retained.cpp Rules.cpp)
