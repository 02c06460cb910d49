# `xlto run cmake` loads this after the user's own cache settings. It has xltoProject.cmake included before each
# project() call, and moves any file of the user's that had that place to where xltoProject.cmake finds it.
if(CMAKE_PROJECT_INCLUDE_BEFORE MATCHES "xltoProject\\.cmake$")
  # An earlier run has done so.
elseif(DEFINED CMAKE_PROJECT_INCLUDE_BEFORE)
  set(XLTO_PROJECT_INCLUDE "${CMAKE_PROJECT_INCLUDE_BEFORE}" CACHE INTERNAL "")
endif()
set(CMAKE_PROJECT_INCLUDE_BEFORE "${CMAKE_CURRENT_LIST_DIR}/xltoProject.cmake" CACHE FILEPATH "" FORCE)
