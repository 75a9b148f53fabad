#include <localdr/local_model.hpp>

#include "bindings.hpp"

namespace localdr::python {

void bind_local_model(py::module_& module) {
  py::class_<FactorSummary>(module, "FactorSummary")
      .def_readonly("noise_variance", &FactorSummary::noise_variance)
      .def_readonly("at_noise_floor", &FactorSummary::at_noise_floor)
      .def_readonly("log_likelihood", &FactorSummary::log_likelihood)
      .def_readonly("n_iter", &FactorSummary::n_iter)
      .def_readonly("converged", &FactorSummary::converged);

  py::class_<LocalModel> model(module, "LocalModel");
  model.def_readonly("method", &LocalModel::method)
      .def_readonly("coef", &LocalModel::coef)
      .def_readonly("intercept", &LocalModel::intercept)
      .def_readonly("center", &LocalModel::center)
      .def_readonly("components", &LocalModel::components)
      .def_readonly("loadings", &LocalModel::loadings)
      .def_readonly("explained_variance_ratio", &LocalModel::explained_variance_ratio)
      .def_readonly("effective_sample_size", &LocalModel::effective_sample_size)
      .def_readonly("vip", &LocalModel::vip)
      .def_readonly("factors", &LocalModel::factors)
      .def_property_readonly("n_features", &LocalModel::n_features)
      .def("predict", &LocalModel::predict, ReleaseGil())
      .def("transform", &LocalModel::transform, ReleaseGil());
  bind_bytes(model);

  module.def("fit_weighted", &fit_weighted, ReleaseGil());
}

}  // namespace localdr::python
