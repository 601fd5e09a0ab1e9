# Finds the system's libraries, and names the Debian package of any that is missing.

function(abduce_require found package)
  if(NOT ${found})
    message(FATAL_ERROR "A library is missing. On Debian or Ubuntu: apt-get install ${package}")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt QUIET)
abduce_require(fmt_FOUND libfmt-dev)
find_package(ZLIB QUIET)
abduce_require(ZLIB_FOUND zlib1g-dev)
find_package(pugixml QUIET)
abduce_require(pugixml_FOUND libpugixml-dev)

find_library(ABDUCE_CSV_LIBRARY csv)
abduce_require(ABDUCE_CSV_LIBRARY libcsv-dev)
find_library(ABDUCE_CADICAL_LIBRARY cadical)
abduce_require(ABDUCE_CADICAL_LIBRARY libcadical-dev)

# Header-only libraries.
set(ABDUCE_HEADER_DIRECTORIES "")
macro(abduce_require_header header package)
  find_path(ABDUCE_${package}_DIRECTORY ${header})
  abduce_require(ABDUCE_${package}_DIRECTORY ${package})
  list(APPEND ABDUCE_HEADER_DIRECTORIES ${ABDUCE_${package}_DIRECTORY})
endmacro()
abduce_require_header(CLI/CLI.hpp libcli11-dev)
abduce_require_header(Random123/philox.h librandom123-dev)
abduce_require_header(csv.h libcsv-dev)
abduce_require_header(hwy/highway.h libhwy-dev)
abduce_require_header(nlohmann/json.hpp nlohmann-json3-dev)
abduce_require_header(tsl/robin_map.h robin-map-dev)
