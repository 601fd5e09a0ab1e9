cmake_minimum_required(VERSION 3.22)
project(diagnose LANGUAGES CXX)

find_package(abduce 0.1 REQUIRED)

add_executable(diagnose diagnose.cpp)
target_link_libraries(diagnose PRIVATE abduce::abduce)
