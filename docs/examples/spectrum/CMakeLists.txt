cmake_minimum_required(VERSION 3.20)
project(spectrum LANGUAGES CXX)

find_package(localdr CONFIG REQUIRED)
add_executable(spectrum main.cpp)
target_link_libraries(spectrum PRIVATE localdr::localdr)
