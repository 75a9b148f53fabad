#include <localdr/local_regressor.hpp>

#include "lazy_regressor.hpp"

namespace localdr::python {

void bind_local_regressor(py::module_& module) {
  py::class_<LocalRegressor> type(module, "LocalRegressor");
  type.def(py::init<LocalOptions>())
      .def("predict_path", on_copy<LocalRegressor>(&LocalRegressor::predict_path))
      .def_property_readonly("n_components", &LocalRegressor::n_components)
      .def_property_readonly("global_weight", &LocalRegressor::global_weight)
      .def_property_readonly("n_iter", &LocalRegressor::n_iter);
  bind_lazy_regressor(type);
}

}  // namespace localdr::python
