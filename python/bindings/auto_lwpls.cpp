#include <localdr/auto_lwpls.hpp>

#include "lazy_regressor.hpp"

namespace localdr::python {

void bind_auto_lwpls(py::module_& module) {
  py::class_<Split>(module, "Split").def(py::init<IndexVector, IndexVector>());
  py::class_<CrossValidation>(module, "CrossValidation")
      .def(py::init<>())
      .def_readwrite("folds", &CrossValidation::folds)
      .def_readwrite("groups", &CrossValidation::groups)
      .def_readwrite("splits", &CrossValidation::splits);

  py::enum_<StackMetric>(module, "StackMetric")
      .value("euclidean", StackMetric::kEuclidean)
      .value("pls", StackMetric::kPls)
      .value("slopes", StackMetric::kSlopes)
      .value("gradients", StackMetric::kGradients)
      .value("relevance", StackMetric::kRelevance);
  py::class_<StackMember>(module, "StackMember")
      .def_readonly("output", &StackMember::output)
      .def_readonly("metric", &StackMember::metric)
      .def_readonly("metric_components", &StackMember::metric_components)
      .def_readonly("n_neighbors", &StackMember::n_neighbors)
      .def_readonly("kernel", &StackMember::kernel)
      .def_readonly("bandwidth", &StackMember::bandwidth)
      .def_readonly("weights", &StackMember::weights)
      .def_readonly("view", &StackMember::view)
      .def_readonly("method", &StackMember::method);

  py::class_<Intervals>(module, "Intervals")
      .def_readonly("lower", &Intervals::lower)
      .def_readonly("upper", &Intervals::upper);

  py::class_<AutoOptions>(module, "AutoOptions")
      .def(py::init<>())
      .def_readwrite("scale", &AutoOptions::scale)
      .def_readwrite("outliers", &AutoOptions::outliers)
      .def_readwrite("preprocess", &AutoOptions::preprocess)
      .def_readwrite("wavelengths", &AutoOptions::wavelengths)
      .def_readwrite("max_samples", &AutoOptions::max_samples)
      .def(
          "__eq__", [](const AutoOptions& a, const AutoOptions& b) { return a == b; },
          py::is_operator());

  py::class_<AutoLWPLS> type(module, "AutoLWPLS");
  type.def(py::init<AutoOptions>())
      .def("predict_interval", on_copy<AutoLWPLS>(&AutoLWPLS::predict_interval))
      .def_property_readonly("bias", &AutoLWPLS::bias)
      .def_property_readonly("members", &AutoLWPLS::members)
      .def_property_readonly("cv_predictions", &AutoLWPLS::cv_predictions)
      .def_property_readonly("cv_rmse", &AutoLWPLS::cv_rmse);
  bind_lazy_regressor(type);
}

}  // namespace localdr::python
