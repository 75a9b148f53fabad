#include <pybind11/stl/filesystem.h>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// OSError picks its own subclass, such as FileNotFoundError, from the error number.
void translate_file_error(std::exception_ptr pointer) {
  try {
    if (pointer) std::rethrow_exception(std::move(pointer));
  } catch (const std::filesystem::filesystem_error& error) {
    const std::error_condition cause = error.code().default_error_condition();
    const std::filesystem::path& path = error.path2().empty() ? error.path1() : error.path2();
    const py::tuple arguments =
        py::make_tuple(cause.value(), cause.message(), py::str(py::cast(path)));
    PyErr_SetObject(PyExc_OSError, arguments.ptr());
  }
}

}  // namespace

void bind_model_file(py::module_& module) {
  py::register_local_exception_translator(translate_file_error);

  py::class_<Metadata>(module, "Metadata")
      .def(py::init<std::vector<std::string>, std::vector<std::string>, std::string,
                    std::vector<std::string>>(),
           "feature_names"_a, "class_labels"_a, "python"_a,
           "output_names"_a = std::vector<std::string>())
      .def_readonly("feature_names", &Metadata::feature_names)
      .def_readonly("class_labels", &Metadata::class_labels)
      .def_readonly("output_names", &Metadata::output_names)
      .def_readonly("python", &Metadata::python);

  py::class_<ModelInfo>(module, "ModelInfo")
      .def_readonly("type", &ModelInfo::type)
      .def_readonly("metadata", &ModelInfo::metadata);

  module.def("model_info", &model_info, ReleaseGil());
  module.def("read_model_file",
             [](const std::filesystem::path& path) { return py::bytes(read_model_file(path)); });
  module.def("write_model_file", &write_model_file, ReleaseGil());
}

}  // namespace localdr::python
