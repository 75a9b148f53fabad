#include <localdr/local_classifier.hpp>

#include "bindings.hpp"

namespace localdr::python {

void bind_local_classifier(py::module_& module) {
  py::class_<LocalClassifier> type(module, "LocalClassifier");
  type.def(py::init<LocalOptions>())
      .def("fit", &LocalClassifier::fit, py::return_value_policy::reference, ReleaseGil())
      .def("predict_proba", &LocalClassifier::predict_proba, ReleaseGil())
      .def_property_readonly(
          "options", [](const LocalClassifier& model) { return model.regressor().options(); })
      .def_property_readonly("regressor", &LocalClassifier::regressor)
      .def_property_readonly("n_features", &LocalClassifier::n_features)
      .def_property_readonly("n_classes", &LocalClassifier::n_classes);
  bind_bytes(type);
}

}  // namespace localdr::python
