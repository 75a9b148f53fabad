find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS
  auto_lwpls.cpp
  curves.cpp
  diagnostics.cpp
  classifiers.cpp
  columns.cpp
  validation.cpp
  local_model.cpp
  local_regressor.cpp
  model_file.cpp
  module.cpp
  online_lwpls.cpp
  options.cpp
)
target_link_libraries(_core PRIVATE localdr::localdr)
if(MSVC)
  target_compile_definitions(_core PRIVATE _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
else()
  # The bindings do no numerics, and build much faster this way.
  target_compile_options(_core PRIVATE -O1)
endif()
install(TARGETS _core DESTINATION .)
