cmake_minimum_required(VERSION 3.22)
file(STRINGS include/abduce/version.hpp version_line REGEX "kVersion")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(abduce VERSION ${version} DESCRIPTION "Inference to the best explanation" LANGUAGES CXX)

option(ABDUCE_TESTS "Build the tests" OFF)
option(ABDUCE_PYTHON "Build the Python module" OFF)
option(ABDUCE_FUZZ "Build the libFuzzer targets" OFF)
option(ABDUCE_UNITY "Compile several files as one, which makes a whole build much quicker" ON)
option(ABDUCE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layer.cmake)

# Each folder of src/ is a library that may use only the folders named after USES, and theirs.
abduce_layer(base LIBRARIES fmt::fmt-header-only Threads::Threads
  ${ABDUCE_UTF8PROC_LIBRARY} ${ABDUCE_ZLIB_LIBRARY})
abduce_layer(model USES base)
abduce_layer(table USES base LIBRARIES ${ABDUCE_PUGIXML_LIBRARY} ${ABDUCE_CSV_LIBRARY}
  ${ABDUCE_MINIZIP_LIBRARY})
abduce_layer(formats USES model table)
abduce_layer(inference USES model LIBRARIES ${ABDUCE_CADICAL_LIBRARY})
abduce_layer(prolog USES base)
abduce_layer(grounding USES prolog model)
abduce_layer(question USES model)
abduce_layer(explain USES question inference)
abduce_layer(diagnose USES explain)
abduce_layer(cases USES formats explain)
abduce_layer(study USES cases)
abduce_layer(fit USES cases grounding)
abduce_layer(appraisal USES prolog)
abduce_layer(abduction USES appraisal grounding explain)
abduce_layer(induction USES appraisal table)
abduce_layer(revision USES induction abduction)
abduce_layer(report USES base)
abduce_layer(api USES diagnose revision study fit report)
abduce_layer(commands USES api)
abduce_layer(serve USES commands LIBRARIES ${ABDUCE_EVENT_LIBRARY})
abduce_layer(cli USES serve)

file(GLOB page CONFIGURE_DEPENDS src/serve/page/*)
abduce_embed(abduce_serve ${page})

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
  # Their loops gain from being unrolled and vectorised.
  set_source_files_properties(
    src/explain/methods/simplify.cpp src/question/normal_states.cpp src/study/generator.cpp
    src/study/simulation.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
  # GCC stops inlining once a large unit has grown by two fifths, which costs these up to a fifth.
  foreach(layer formats inference prolog grounding explain cases fit appraisal abduction induction)
    target_compile_options(abduce_${layer} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150>)
  endforeach()
  # Hardly any time is spent in these, so they are not worth the wait for a full optimisation.
  foreach(layer commands serve cli)
    target_compile_options(abduce_${layer} PRIVATE $<$<CONFIG:Release>:-Og>)
  endforeach()
  # Python fills in a command's options for each call.
  set_source_files_properties(src/commands/command.cpp PROPERTIES COMPILE_OPTIONS -O2)
  target_compile_options(abduce_report PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

add_executable(abduce_command src/main.cpp)
set_target_properties(abduce_command PROPERTIES OUTPUT_NAME abduce)
# The linker keeps the first copy of an inline function, so a fully optimised layer goes first.
target_link_libraries(abduce_command PRIVATE abduce_base abduce_cli)
# Loading the C++ runtime would be a third of a short command's time.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" ABDUCE_STATIC_RUNTIME)
if(ABDUCE_STATIC_RUNTIME AND NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  target_link_options(abduce_command PRIVATE -static-libstdc++ -static-libgcc)
endif()

add_executable(inner_loop EXCLUDE_FROM_ALL bench/inner_loop.cpp)
target_link_libraries(inner_loop PRIVATE abduce_inference)

include(cmake/Install.cmake)
if(SKBUILD OR ABDUCE_PYTHON)
  include(cmake/Python.cmake)
endif()

if(ABDUCE_FUZZ)
  add_subdirectory(fuzz)
endif()
if(ABDUCE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
