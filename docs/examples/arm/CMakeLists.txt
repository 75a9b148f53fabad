cmake_minimum_required(VERSION 3.20)
project(arm LANGUAGES CXX)

find_package(localdr CONFIG REQUIRED)
add_executable(arm main.cpp)
target_link_libraries(arm PRIVATE localdr::localdr)
