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
      # An archive may be installed, and then must work with any linker.
      target_compile_options(${target} PRIVATE
        "$<$<AND:$<COMPILE_LANGUAGE:C>,$<VERSION_GREATER_EQUAL:$<C_COMPILER_VERSION>,18>>:-ffat-lto-objects>"
        "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,18>>:-ffat-lto-objects>")
    endif()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-flto>)
    target_link_options(${target} ${scope}
      "$<BUILD_INTERFACE:-flto;-Wl,--fat-lto-objects;-fuse-ld=lld;--ld-path=$<TARGET_FILE:xlto::ld.xlto>>")
    add_dependencies(${target} xlto::ld.xlto)
  endforeach()
endfunction()
