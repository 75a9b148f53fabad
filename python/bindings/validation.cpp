#include <localdr/validation.hpp>

#include "bindings.hpp"

namespace localdr::python {

void bind_validation(py::module_& module) {
  module.attr("VALIDATED_COVERAGE") = kValidatedCoverage;
  py::class_<Predicted>(module, "Predicted").def(py::init<Vector, Vector, Vector, BoolVector>());
  py::class_<Validation>(module, "Validation")
      .def_readonly("rows", &Validation::rows)
      .def_readonly("references", &Validation::references)
      .def_readonly("predictions", &Validation::predictions)
      .def_readonly("is_outlier", &Validation::is_outlier)
      .def_readonly("outliers", &Validation::outliers)
      .def_readonly("rmsep", &Validation::rmsep)
      .def_readonly("r2", &Validation::r2)
      .def_readonly("rsq", &Validation::rsq)
      .def_readonly("bias", &Validation::bias)
      .def_readonly("sep", &Validation::sep)
      .def_readonly("bias_limit", &Validation::bias_limit)
      .def_readonly("bias_significant", &Validation::bias_significant)
      .def_readonly("slope", &Validation::slope)
      .def_readonly("intercept", &Validation::intercept)
      .def_readonly("slope_significant", &Validation::slope_significant)
      .def_readonly("rpd", &Validation::rpd)
      .def_readonly("rpiq", &Validation::rpiq)
      .def_readonly("coverage", &Validation::coverage)
      .def_readonly("in_domain", &Validation::in_domain);
  py::class_<ClassValidation>(module, "ClassValidation")
      .def_readonly("confusion", &ClassValidation::confusion)
      .def_readonly("accuracy", &ClassValidation::accuracy)
      .def_readonly("sensitivity", &ClassValidation::sensitivity)
      .def_readonly("specificity", &ClassValidation::specificity)
      .def_readonly("coverage", &ClassValidation::coverage)
      .def_readonly("empty_sets", &ClassValidation::empty_sets)
      .def_readonly("set_size", &ClassValidation::set_size)
      .def_readonly("mistakes", &ClassValidation::mistakes);
  module.def("validate_quantity",
             py::overload_cast<const Predicted&, const VectorView&, const IndexVector&>(&validate));
  module.def(
      "validate_classes",
      py::overload_cast<const MatrixView&, const BoolMatrix&, const ClassView&, const IndexVector&>(
          &validate));
}

}  // namespace localdr::python
