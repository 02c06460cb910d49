# `xlto run cmake` has this included after each project() call.
if(XLTO_PROJECT_INCLUDE)
  include("${XLTO_PROJECT_INCLUDE}")
endif()
include_guard(DIRECTORY)

get_filename_component(XLTO_LINKER "${CMAKE_CURRENT_LIST_DIR}/../../../bin/ld.xlto" ABSOLUTE)
add_compile_options("$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:-flto>")
add_link_options(
  "$<$<OR:$<LINK_LANG_AND_ID:C,Clang>,$<LINK_LANG_AND_ID:CXX,Clang>>:-flto;-fuse-ld=lld;--ld-path=${XLTO_LINKER}>")
