# `cmake --install`, and the Debian package. `xlto run` finds lib/ beside bin/, so
# the folders have the same names as in the build tree.
install(TARGETS ld.xlto xlto EXPORT xltoTargets DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/bin/wasm-ld.xlto DESTINATION bin)
install(TARGETS xltoPlugin DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/xlto DESTINATION lib USE_SOURCE_PERMISSIONS)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(xltoConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT xltoTargets NAMESPACE xlto:: DESTINATION lib/cmake/xlto)
install(FILES cmake/xltoCache.cmake cmake/xltoConfig.cmake cmake/xltoEnable.cmake cmake/xltoProject.cmake
              ${PROJECT_BINARY_DIR}/xltoConfigVersion.cmake
        DESTINATION lib/cmake/xlto)

set(manual ${PROJECT_BINARY_DIR}/xlto.1.gz)
file(ARCHIVE_CREATE OUTPUT ${manual} PATHS ${PROJECT_SOURCE_DIR}/docs/xlto.1 FORMAT raw COMPRESSION GZip)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS docs/xlto.1)
install(FILES ${manual} DESTINATION share/man/man1)
install(FILES ${manual} DESTINATION share/man/man1 RENAME ld.xlto.1.gz)
install(FILES LICENSE DESTINATION share/doc/xlto RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/xlto)
install(DIRECTORY docs DESTINATION share/doc/xlto PATTERN xlto.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The xlto project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "whole-program linker for Swift, C++, Rust and C")
set(CPACK_PACKAGE_DESCRIPTION "\
xlto reads the bitcode of a whole program, removes what main cannot reach,
and turns dynamic dispatch into direct calls. It can say why each byte stays.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: `xlto run` and `xlto link` call Clang, lld and llvm-ar.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}, llvm-${LLVM_VERSION_MAJOR}")
include(CPack)
