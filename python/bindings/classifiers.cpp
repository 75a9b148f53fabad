#include <localdr/auto_classifier.hpp>
#include <localdr/local_classifier.hpp>

#include "lazy_model.hpp"

namespace localdr::python {
namespace {

template <class Model>
void bind_classifier(py::class_<Model>& type) {
  type.def("predict_proba", on_copy<Model>(&Model::predict_proba))
      .def("predict_set", on_copy<Model>(&Model::predict_set))
      .def_property_readonly("has_sets", &Model::has_sets)
      .def_property_readonly("cv_predictions", &Model::cv_predictions)
      .def_property_readonly("cv_accuracy", &Model::cv_accuracy)
      .def_property_readonly("n_classes", &Model::n_classes);
  bind_lazy_model(type);
}

}  // namespace

void bind_classifiers(py::module_& module) {
  py::class_<LocalClassifier> local(module, "LocalClassifier");
  bind_classifier(local.def(py::init<LocalOptions>())
                      .def_property_readonly("regressor", &LocalClassifier::regressor));
  py::class_<AutoLWPLSClassifier> automatic(module, "AutoLWPLSClassifier");
  bind_classifier(automatic.def(py::init<AutoOptions>())
                      .def_property_readonly("members", &AutoLWPLSClassifier::members));
}

}  // namespace localdr::python
