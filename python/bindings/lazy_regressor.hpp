#pragma once

#include <localdr/lazy_regressor.hpp>

#include "bindings.hpp"

namespace localdr::python {

/// Calls `method` without the GIL on a copy, which is cheap, so that another Python thread may add
/// rows to the model meanwhile.
template <class Model, class Owner, class Result, class... Arguments>
auto on_copy(Result (Owner::*method)(Arguments...) const) {
  return [method](const Model& model, Arguments... arguments) {
    const auto copy = std::make_unique<const Model>(model);
    const GilReleased released;
    return (*copy.*method)(arguments...);
  };
}

/// Adds the members of a `LazyRegressor`.
template <class Model>
void bind_lazy_regressor(py::class_<Model>& type) {
  type.def("copy", [](const Model& model) { return model; })
      .def("fit", &Model::fit, py::return_value_policy::reference, ReleaseGil())
      .def("partial_fit", &Model::partial_fit, py::return_value_policy::reference, ReleaseGil())
      .def("try_append", &Model::try_append)
      .def("predict", on_copy<Model>(&Model::predict))
      .def("diagnose", on_copy<Model>(&Model::diagnose))
      .def("kneighbors", on_copy<Model>(&Model::kneighbors))
      .def("local_model", on_copy<Model>(&Model::local_model))
      .def("review", on_copy<Model>(&Model::review))
      .def_property_readonly("outliers", &Model::outliers)
      .def_property_readonly("groups", &Model::groups)
      .def_property_readonly("options", &Model::options)
      .def_property_readonly("scale", &Model::scale)
      .def_property_readonly("n_features", &Model::n_features)
      .def_property_readonly("n_outputs", &Model::n_outputs)
      .def_property_readonly("n_samples", &Model::n_samples)
      .def_property_readonly("n_samples_seen", &Model::n_samples_seen)
      .def_property_readonly("oldest_row", &Model::oldest_row);
  bind_bytes(type);
}

}  // namespace localdr::python
