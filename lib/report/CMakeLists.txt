find_file(XLTO_D3_SCRIPT d3-hierarchy.min.js REQUIRED
  PATHS /usr/share/nodejs/d3-hierarchy/dist)
find_file(XLTO_D3_LICENSE copyright REQUIRED NO_DEFAULT_PATH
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

target_sources(xltoAnalysis PRIVATE
  Costs.cpp
  Diff.cpp
  Formats.cpp
  Html.cpp
  Names.cpp
  Omitted.cpp
  Output.cpp
  PrintJson.cpp
  Recorder.cpp
  Remarks.cpp
  Report.cpp
  Scope.cpp
  Summary.cpp
  Why.cpp)
set_source_files_properties(Html.cpp TARGET_DIRECTORY xltoAnalysis
  PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/include)

# Only the driver reads reports, so the linker does without simdjson.
add_library(xltoReportReader STATIC ParseJson.cpp)
target_link_libraries(xltoReportReader PUBLIC xltoAnalysis PRIVATE simdjson::simdjson)
