#include <localdr/local_regressor.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// Calls `method` without the GIL on a copy, which is cheap, so that another Python thread may add
// rows to the model meanwhile.
template <class Result, class... Arguments>
auto on_copy(Result (LocalRegressor::*method)(Arguments...) const) {
  return [method](const LocalRegressor& model, Arguments... arguments) {
    const auto copy = std::make_unique<const LocalRegressor>(model);
    const GilReleased released;
    return (*copy.*method)(arguments...);
  };
}

}  // namespace

void bind_local_regressor(py::module_& module) {
  py::class_<LocalRegressor> regressor(module, "LocalRegressor");
  regressor.def(py::init<LocalOptions>())
      .def("copy", [](const LocalRegressor& model) { return model; })
      .def("fit", &LocalRegressor::fit, py::return_value_policy::reference, ReleaseGil())
      .def("partial_fit", &LocalRegressor::partial_fit, py::return_value_policy::reference,
           ReleaseGil())
      .def("try_append", &LocalRegressor::try_append)
      .def("predict", on_copy(&LocalRegressor::predict))
      .def("predict_path", on_copy(&LocalRegressor::predict_path))
      .def("diagnose", on_copy(&LocalRegressor::diagnose))
      .def("kneighbors", on_copy(&LocalRegressor::kneighbors))
      .def("local_model", on_copy(&LocalRegressor::local_model))
      .def_property_readonly("options", &LocalRegressor::options)
      .def_property_readonly("n_features", &LocalRegressor::n_features)
      .def_property_readonly("n_outputs", &LocalRegressor::n_outputs)
      .def_property_readonly("n_samples", &LocalRegressor::n_samples)
      .def_property_readonly("n_components", &LocalRegressor::n_components)
      .def_property_readonly("n_iter", &LocalRegressor::n_iter);
  bind_bytes(regressor);
}

}  // namespace localdr::python
