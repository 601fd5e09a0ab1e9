# Read by find_package(abduce). The libraries are static, so their users link what they need.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)

include(${CMAKE_CURRENT_LIST_DIR}/abduce-targets.cmake)
