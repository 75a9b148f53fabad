cmake_minimum_required(VERSION 3.20...4.0)
project(localdr VERSION 0.3.0 LANGUAGES CXX)

option(LOCALDR_PYTHON "Build the Python module" OFF)
option(LOCALDR_TESTS "Build the C++ tests" OFF)
set(LOCALDR_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(LOCALDR_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  # The cmeel-eigen wheel keeps Eigen where CMake does not look.
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix').as_posix())"
    OUTPUT_VARIABLE eigen_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH "${eigen_prefix}")
endif()

# A version in find_package would reject either 3.4 or 5.
find_package(Eigen3 CONFIG REQUIRED)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "localdr needs Eigen 3.4 or later, found ${Eigen3_VERSION}")
endif()
find_package(Threads REQUIRED)

if(MSVC)
  add_compile_options(/permissive-)
endif()

if(LOCALDR_SANITIZE)
  add_compile_options(-fsanitize=${LOCALDR_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(LOCALDR_SANITIZE _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LOCALDR_SANITIZE})
endif()

add_subdirectory(cpp)
if(LOCALDR_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(LOCALDR_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
