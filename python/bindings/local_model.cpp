#include <localdr/local_model.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

void bind_steps(py::module_& module) {
  py::class_<Snv>(module, "SNV").def(py::init());
  py::class_<SavitzkyGolay>(module, "SavitzkyGolay")
      .def(py::init<Index, Index, Index>())
      .def_readonly("window", &SavitzkyGolay::window)
      .def_readonly("order", &SavitzkyGolay::order)
      .def_readonly("derivative", &SavitzkyGolay::derivative);
  py::class_<Band>(module, "Band")
      .def(py::init<double, double>())
      .def_readonly("start", &Band::start)
      .def_readonly("stop", &Band::stop);
  py::class_<Columns>(module, "Columns")
      .def(py::init<std::optional<Index>, std::optional<Index>>())
      .def_readonly("start", &Columns::start)
      .def_readonly("stop", &Columns::stop);
}

void bind_options(py::module_& module) {
  py::enum_<Method>(module, "Method")
      .value("pls", Method::kPls)
      .value("pcr", Method::kPcr)
      .value("pca", Method::kPca)
      .value("fa", Method::kFa);
  py::enum_<Kernel>(module, "Kernel")
      .value("tricube", Kernel::kTricube)
      .value("gaussian", Kernel::kGaussian)
      .value("kim", Kernel::kKim)
      .value("lesnoff", Kernel::kLesnoff)
      .value("uniform", Kernel::kUniform);
  py::enum_<Metric>(module, "Metric")
      .value("euclidean", Metric::kEuclidean)
      .value("correlation", Metric::kCorrelation)
      .value("pls", Metric::kPls)
      .value("pca", Metric::kPca)
      .value("matrix", Metric::kMatrix);
  py::enum_<Extrapolation>(module, "Extrapolation")
      .value("fallback", Extrapolation::kFallback)
      .value("linear", Extrapolation::kLinear);
  py::enum_<Outliers>(module, "Outliers")
      .value("auto", Outliers::kAuto)
      .value("keep", Outliers::kKeep);

  py::class_<ModelOptions>(module, "ModelOptions")
      .def(py::init())
      .def_readwrite("method", &ModelOptions::method)
      .def_readwrite("n_components", &ModelOptions::n_components)
      .def_readwrite("variance", &ModelOptions::variance)
      .def_readwrite("max_iter", &ModelOptions::max_iter)
      .def_readwrite("tol", &ModelOptions::tol);
  py::class_<LocalOptions, ModelOptions>(module, "LocalOptions")
      .def(py::init())
      .def(
          "__eq__", [](const LocalOptions& a, const LocalOptions& b) { return a == b; },
          py::is_operator())
      .def_readwrite("n_neighbors", &LocalOptions::n_neighbors)
      .def_readwrite("kernel", &LocalOptions::kernel)
      .def_readwrite("bandwidth", &LocalOptions::bandwidth)
      .def_readwrite("metric", &LocalOptions::metric)
      .def_readwrite("metric_components", &LocalOptions::metric_components)
      .def_readwrite("metric_matrix", &LocalOptions::metric_matrix)
      .def_readwrite("scale", &LocalOptions::scale)
      .def_readwrite("extrapolation", &LocalOptions::extrapolation)
      .def_readwrite("max_samples", &LocalOptions::max_samples)
      .def_readwrite("half_life", &LocalOptions::half_life)
      .def_readwrite("outliers", &LocalOptions::outliers)
      .def_readwrite("preprocess", &LocalOptions::preprocess)
      .def_readwrite("wavelengths", &LocalOptions::wavelengths);
}

}  // namespace

void bind_local_model(py::module_& module) {
  bind_steps(module);
  bind_options(module);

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
