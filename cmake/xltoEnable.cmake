# xlto_enable(TARGET...)
#
# Compiles each target's C and C++ to bitcode, and links with xlto the target, or
# whatever links it if it is a static or an object library.
function(xlto_enable)
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_LOADED AND NOT CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      message(FATAL_ERROR "xlto needs Clang, but the ${language} compiler is ${CMAKE_${language}_COMPILER_ID}. "
                          "Configure a new build folder with CC=clang CXX=clang++.")
    endif()
  endforeach()
  foreach(target ${ARGV})
    get_target_property(type ${target} TYPE)
    set(scope PRIVATE)
    if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
      set(scope INTERFACE)
    endif()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-flto>)
    target_link_options(${target} ${scope}
      "$<BUILD_INTERFACE:-flto;-fuse-ld=lld;--ld-path=$<TARGET_FILE:xlto::ld.xlto>>")
    add_dependencies(${target} xlto::ld.xlto)
  endforeach()
endfunction()
