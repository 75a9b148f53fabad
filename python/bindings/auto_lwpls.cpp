#include <localdr/auto_lwpls.hpp>

#include "bindings.hpp"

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
      .value("slopes", StackMetric::kSlopes);
  py::class_<StackMember>(module, "StackMember")
      .def_readonly("output", &StackMember::output)
      .def_readonly("metric", &StackMember::metric)
      .def_readonly("metric_components", &StackMember::metric_components)
      .def_readonly("n_neighbors", &StackMember::n_neighbors)
      .def_readonly("kernel", &StackMember::kernel)
      .def_readonly("bandwidth", &StackMember::bandwidth)
      .def_readonly("weights", &StackMember::weights);

  py::class_<Intervals>(module, "Intervals")
      .def_readonly("lower", &Intervals::lower)
      .def_readonly("upper", &Intervals::upper);

  py::class_<AutoOptions>(module, "AutoOptions")
      .def(py::init<>())
      .def_readwrite("scale", &AutoOptions::scale);

  py::class_<AutoLWPLS> type(module, "AutoLWPLS");
  type.def(py::init<AutoOptions>())
      .def("fit", &AutoLWPLS::fit, py::return_value_policy::reference, ReleaseGil())
      .def("predict", &AutoLWPLS::predict, ReleaseGil())
      .def("predict_interval", &AutoLWPLS::predict_interval, ReleaseGil())
      .def("diagnose", &AutoLWPLS::diagnose, ReleaseGil())
      .def("local_model", &AutoLWPLS::local_model, ReleaseGil())
      .def_property_readonly("members", &AutoLWPLS::members)
      .def_property_readonly("cv_predictions", &AutoLWPLS::cv_predictions)
      .def_property_readonly("cv_rmse", &AutoLWPLS::cv_rmse)
      .def_property_readonly("scale", &AutoLWPLS::scale)
      .def_property_readonly("options", &AutoLWPLS::options)
      .def_property_readonly("n_features", &AutoLWPLS::n_features)
      .def_property_readonly("n_outputs", &AutoLWPLS::n_outputs);
  bind_bytes(type);
}

}  // namespace localdr::python
