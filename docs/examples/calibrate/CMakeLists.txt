cmake_minimum_required(VERSION 3.20)
project(calibrate LANGUAGES CXX)

find_package(localdr CONFIG REQUIRED)
add_executable(calibrate main.cpp)
target_link_libraries(calibrate PRIVATE localdr::localdr)
