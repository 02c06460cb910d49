# `xlto run cmake` loads this after the user's own cache settings. It has xltoProject.cmake included before each
# project() call, and moves any file of the user's that had that place to where xltoProject.cmake finds it.
if(CMAKE_PROJECT_INCLUDE MATCHES "xltoProject\\.cmake$")
  # xlto 0.1 took this variable.
  set(CMAKE_PROJECT_INCLUDE "${XLTO_PROJECT_INCLUDE}" CACHE FILEPATH "" FORCE)
  unset(XLTO_PROJECT_INCLUDE CACHE)
  if(NOT CMAKE_PROJECT_INCLUDE)
    unset(CMAKE_PROJECT_INCLUDE CACHE)
  endif()
endif()
if(DEFINED CMAKE_PROJECT_INCLUDE_BEFORE AND NOT CMAKE_PROJECT_INCLUDE_BEFORE MATCHES "xltoProject\\.cmake$")
  set(XLTO_PROJECT_INCLUDE "${CMAKE_PROJECT_INCLUDE_BEFORE}" CACHE INTERNAL "")
endif()
set(CMAKE_PROJECT_INCLUDE_BEFORE "${CMAKE_CURRENT_LIST_DIR}/xltoProject.cmake" CACHE FILEPATH "" FORCE)
