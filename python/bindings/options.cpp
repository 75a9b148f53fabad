#include <localdr/options.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

void bind_steps(py::module_& module) {
  py::class_<Snv>(module, "SNV").def(py::init());
  py::class_<Log>(module, "Log").def(py::init());
  py::class_<Stretch>(module, "Stretch")
      .def(py::init<Index, Index>())
      .def_readonly("part", &Stretch::part)
      .def_readonly("parts", &Stretch::parts);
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

void bind_choices(py::module_& module) {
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
}

}  // namespace

void bind_options(py::module_& module) {
  bind_steps(module);
  bind_choices(module);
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
      .def_readwrite("labels", &LocalOptions::labels)
      .def_readwrite("wavelengths", &LocalOptions::wavelengths);
}

}  // namespace localdr::python
