# Built inside the main project (LOCALDR_TESTS=ON), or alone against an installed library.
cmake_minimum_required(VERSION 3.20...4.0)
project(localdr_tests LANGUAGES CXX)
if(NOT TARGET localdr::localdr)
  find_package(localdr CONFIG REQUIRED)
endif()
find_package(Threads REQUIRED)
enable_testing()

add_library(check STATIC check.cpp)
target_link_libraries(check PUBLIC localdr::localdr Threads::Threads)

# A test sees only the public headers unless it is INTERNAL. ThreadSanitizer runs the THREADED ones.
function(localdr_test name)
  cmake_parse_arguments(TEST "INTERNAL;THREADED" "" "" ${ARGN})
  add_executable(test_${name} test_${name}.cpp ${TEST_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE check)
  add_test(NAME ${name} COMMAND test_${name})
  if(TEST_INTERNAL)
    target_include_directories(test_${name} PRIVATE ../../cpp/src)
  endif()
  if(TEST_THREADED)
    set_tests_properties(${name} PROPERTIES LABELS threaded)
  endif()
endfunction()

localdr_test(kernels INTERNAL)
localdr_test(linear_algebra INTERNAL)
