include("${CMAKE_CURRENT_LIST_DIR}/xltoTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/xltoEnable.cmake")
