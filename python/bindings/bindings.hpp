#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <localdr/execution.hpp>
#include <localdr/model_file.hpp>

namespace localdr::python {

namespace py = pybind11;
using namespace py::literals;

using ReleaseGil = py::call_guard<py::gil_scoped_release>;

void bind_curves(py::module_& module);
void bind_model_file(py::module_& module);
void bind_local_model(py::module_& module);
void bind_diagnostics(py::module_& module);
void bind_local_regressor(py::module_& module);
void bind_online_lwpls(py::module_& module);
void bind_local_classifier(py::module_& module);
void bind_auto_lwpls(py::module_& module);

/// Adds `to_bytes`, a constructor from bytes and pickling, which all use the library's one format.
template <class Model>
void bind_bytes(py::class_<Model>& type) {
  type.def("to_bytes", [](const Model& model,
                          const Metadata& metadata) { return py::bytes(model.to_bytes(metadata)); })
      .def(py::init([](const py::bytes& bytes) { return Model::from_bytes(bytes); }))
      .def("__reduce__", [](const Model& model) {
        return py::make_tuple(py::type::of<Model>(), py::make_tuple(py::bytes(model.to_bytes())));
      });
}

}  // namespace localdr::python
