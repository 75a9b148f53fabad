cmake_minimum_required(VERSION 3.20...4.0)
project(localdr_calls_bench LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(localdr CONFIG REQUIRED)

add_executable(calls calls.cpp)
target_link_libraries(calls PRIVATE localdr::localdr)
