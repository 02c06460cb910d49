find_file(XLTO_D3_SCRIPT d3-hierarchy.min.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/nodejs/d3-hierarchy/dist)
find_file(XLTO_D3_LICENSE copyright REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/doc/node-d3-hierarchy)

# The page and all that it needs become one string literal.
function(read_part variable path)
  file(READ ${path} text)
  set(${variable} "${text}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()
read_part(D3_SCRIPT ${XLTO_D3_SCRIPT})
read_part(D3_LICENSE ${XLTO_D3_LICENSE})
read_part(PAGE_STYLE page/report.css)
read_part(PAGE_SCRIPT page/report.js)
read_part(page page/report.html)
string(REPLACE "*/" "* /" D3_LICENSE "${D3_LICENSE}")
string(CONFIGURE "${page}" PAGE @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/ReportPage.inc
  CONTENT "R\"page(@PAGE@)page\"" @ONLY)

target_include_directories(xltoReport PRIVATE ${PROJECT_BINARY_DIR}/include)
# Only the driver reads reports, so the linker drops this library again.
target_link_libraries(xltoReport PRIVATE -Wl,--as-needed simdjson::simdjson)
