include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(localdr
  src/simd/dispatch.cpp
  src/simd/kernels_baseline.cpp

  src/curves/axes.cpp
  src/curves/band_matrix.cpp
  src/curves/centres.cpp
  src/curves/cloud.cpp
  src/curves/curve.cpp
  src/curves/frame.cpp
  src/curves/merit.cpp
  src/curves/nuisance.cpp
  src/curves/polyline.cpp
  src/curves/principal_curve.cpp
  src/curves/principal_fit.cpp
  src/curves/principal_search.cpp
  src/curves/reciprocal_curves.cpp
  src/curves/reciprocal_fit.cpp
  src/curves/reciprocal_search.cpp
  src/curves/ribbon.cpp
  src/curves/smoother.cpp
  src/curves/spline.cpp
  src/curves/spline_system.cpp
  src/curves/strays.cpp
  src/curves/tour.cpp

  src/support/archive.cpp
  src/support/build_config.cpp
  src/support/cholesky.cpp
  src/support/convex_weights.cpp
  src/support/gram_schmidt.cpp
  src/support/job.cpp
  src/support/model_file.cpp
  src/support/order_statistics.cpp
  src/support/scaling.cpp
  src/support/symmetric_eigen.cpp
  src/support/table.cpp
  src/support/validation.cpp

  src/neighbors/embedding.cpp
  src/neighbors/kd_tree.cpp
  src/neighbors/kernel_weights.cpp
  src/neighbors/neighbor_index.cpp
  src/neighbors/neighborhood.cpp
  src/neighbors/packed_points.cpp
  src/neighbors/searcher.cpp
  src/neighbors/shortlist.cpp

  src/models/deflation.cpp
  src/models/factor_analysis.cpp
  src/models/factor_em.cpp
  src/models/gram_pls.cpp
  src/models/joint_pca.cpp
  src/models/latent_model.cpp
  src/models/method.cpp
  src/models/moment_pls.cpp
  src/models/pcr.cpp
  src/models/pls.cpp
  src/models/pls_direction.cpp
  src/models/principal_components.cpp

  src/online/atlas.cpp
  src/online/blend.cpp
  src/online/dwell.cpp
  src/online/field.cpp
  src/online/field_solver.cpp
  src/online/learner.cpp
  src/online/metric_learner.cpp
  src/online/moments.cpp
  src/online/online_lwpls.cpp
  src/online/recycler.cpp
  src/online/scales.cpp
  src/online/startup.cpp

  src/regression/auto_lwpls.cpp
  src/regression/auto_state.cpp
  src/regression/count_search.cpp
  src/regression/diagnosis.cpp
  src/regression/direct_solver.cpp
  src/regression/error_model.cpp
  src/regression/estimates.cpp
  src/regression/extent.cpp
  src/regression/fallback.cpp
  src/regression/folds.cpp
  src/regression/global_fit.cpp
  src/regression/gram_solver.cpp
  src/regression/learned_metrics.cpp
  src/regression/linear_fit.cpp
  src/regression/local_classifier.cpp
  src/regression/local_dimension.cpp
  src/regression/local_model.cpp
  src/regression/local_regressor.cpp
  src/regression/moment_solver.cpp
  src/regression/neighbor_lists.cpp
  src/regression/options.cpp
  src/regression/product_cache.cpp
  src/regression/query_worker.cpp
  src/regression/regressor_state.cpp
  src/regression/scale_choice.cpp
  src/regression/stack.cpp
  src/regression/stack_library.cpp
  src/regression/stack_weights.cpp
  src/regression/training_rows.cpp
  src/regression/training_set.cpp
  src/regression/trials.cpp
)
add_library(localdr::localdr ALIAS localdr)

# With CMAKE_UNITY_BUILD each folder is one unit, so Eigen is parsed far less often.
get_target_property(sources localdr SOURCES)
list(FILTER sources EXCLUDE REGEX "^src/simd/")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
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
