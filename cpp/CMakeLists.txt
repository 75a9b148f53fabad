include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Each folder is compiled as one unit, so that Eigen is parsed far less often.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

add_library(localdr src/simd/dispatch.cpp src/simd/kernels_baseline.cpp)
add_library(localdr::localdr ALIAS localdr)

# Each folder lists its own sources. Files outside any group are compiled alone.
foreach(folder curves inputs io linalg models neighbors online regression screening support
               validation)
  add_subdirectory(src/${folder})
  get_target_property(sources localdr SOURCES)
  list(FILTER sources INCLUDE REGEX "/cpp/src/${folder}/")
  list(FILTER sources EXCLUDE REGEX "/private_eigen.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  target_sources(localdr PRIVATE src/simd/kernels_avx2.cpp src/simd/kernels_avx512.cpp)
  target_compile_definitions(localdr PRIVATE LOCALDR_X86_KERNELS)
  if(MSVC)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
  else()
    set(avx2_flags -mavx2 -mfma)
    set(avx512_flags -mavx512f -mavx2 -mfma)
  endif()
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC spills wide vectors with aligned moves to a stack that Windows aligns to 16 bytes only.
    list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
    list(APPEND avx512_flags -Wa,-muse-unaligned-vector-move)
  endif()
  set_source_files_properties(src/simd/kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
  set_source_files_properties(src/simd/kernels_avx512.cpp PROPERTIES COMPILE_OPTIONS "${avx512_flags}")
endif()

target_compile_features(localdr PUBLIC cxx_std_17)
target_include_directories(localdr
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(localdr PUBLIC Eigen3::Eigen PRIVATE Threads::Threads)
set_source_files_properties(src/support/build_config.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOCALDR_VERSION=\"${PROJECT_VERSION}\";LOCALDR_EIGEN=\"${Eigen3_VERSION}\";LOCALDR_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
if(MSVC)
  # The definition keeps std::mutex working when Python has loaded an older C++ runtime.
  target_compile_definitions(localdr PRIVATE _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
  target_compile_options(localdr PRIVATE /utf-8 /bigobj)
else()
  # Only explicit fused operations, so that a row's result does not depend on its place in a loop.
  target_compile_options(localdr PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno)
endif()
set_target_properties(localdr PROPERTIES
  UNITY_BUILD_MODE GROUP
  POSITION_INDEPENDENT_CODE ON
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT BUILD_SHARED_LIBS)
  set_target_properties(localdr PROPERTIES CXX_VISIBILITY_PRESET hidden)
endif()

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/localdr)
configure_package_config_file(cmake/localdrConfig.cmake.in localdrConfig.cmake INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(localdrConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS localdr EXPORT localdrTargets)
install(DIRECTORY include/localdr TYPE INCLUDE)
install(EXPORT localdrTargets NAMESPACE localdr:: DESTINATION ${config_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/localdrConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/localdrConfigVersion.cmake
        DESTINATION ${config_dir})
