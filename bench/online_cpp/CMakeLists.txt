cmake_minimum_required(VERSION 3.20...4.0)
project(localdr_online_bench LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_subdirectory(../.. localdr EXCLUDE_FROM_ALL)

add_executable(latency latency.cpp)
target_link_libraries(latency PRIVATE localdr::localdr)
# The rivals get every advantage that the compiler can give them on this machine.
set_source_files_properties(rivals.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffast-math")
target_sources(latency PRIVATE rivals.cpp)

add_executable(endurance endurance.cpp)
target_link_libraries(endurance PRIVATE localdr::localdr)
