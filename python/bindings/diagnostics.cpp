#include <localdr/lazy_model.hpp>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// Hands the member's memory to NumPy without a copy, and leaves it writable.
template <class Owner, class Array>
auto view(Array Owner::* member) {
  return [member](Owner& owner) -> Array& { return owner.*member; };
}

}  // namespace

void bind_diagnostics(py::module_& module) {
  py::class_<Report>(module, "Report")
      .def(py::init())
      .def("__bool__",
           [](const Report& report) {
             return report.far_rows > 0 || report.uncertain_rows > 0 || report.held_back_rows > 0 ||
                    report.unfamiliar_rows > 0 || !report.repairs.empty();
           })
      .def_readonly("far_rows", &Report::far_rows)
      .def_readonly("uncertain_rows", &Report::uncertain_rows)
      .def_readonly("held_back_rows", &Report::held_back_rows)
      .def_readonly("unfamiliar_rows", &Report::unfamiliar_rows)
      .def_readonly("repairs", &Report::repairs);

  py::enum_<Outlier::Reason>(module, "Reason")
      .value("reference", Outlier::Reason::kReference)
      .value("inputs", Outlier::Reason::kInputs);
  py::class_<Outlier>(module, "Outlier")
      .def_readonly("row", &Outlier::row)
      .def_readonly("reason", &Outlier::reason)
      .def_readonly("column", &Outlier::column)
      .def_readonly("value", &Outlier::value)
      .def_readonly("expected", &Outlier::expected)
      .def_readonly("whole_row", &Outlier::whole_row);
  module.attr("NO_GROUP") = kNoGroup;
  py::class_<TrainingData>(module, "TrainingData")
      .def_readonly("X", &TrainingData::X)
      .def_readonly("y", &TrainingData::y)
      .def_readonly("sample_weight", &TrainingData::sample_weight)
      .def_readonly("groups", &TrainingData::groups)
      .def_readonly("labels", &TrainingData::labels);

  py::class_<Review>(module, "Review")
      .def_readonly("rows", &Review::rows)
      .def_readonly("references", &Review::references)
      .def_readonly("errors", &Review::errors)
      .def_readonly("distances", &Review::distances);

  py::class_<DomainLimits>(module, "DomainLimits")
      .def_readonly("t2", &DomainLimits::t2)
      .def_readonly("q_residual", &DomainLimits::q_residual)
      .def_readonly("neighbor_distance", &DomainLimits::neighbor_distance)
      .def_readonly("global_distance", &DomainLimits::global_distance);

  py::class_<Diagnosis>(module, "Diagnosis")
      .def_property_readonly("prediction", view(&Diagnosis::prediction))
      .def_property_readonly("coef", view(&Diagnosis::coef))
      .def_property_readonly("intercept", view(&Diagnosis::intercept))
      .def_property_readonly("n_components", view(&Diagnosis::n_components))
      .def_property_readonly("effective_sample_size", view(&Diagnosis::effective_sample_size))
      .def_property_readonly("t2", view(&Diagnosis::t2))
      .def_property_readonly("q_residual", view(&Diagnosis::q_residual))
      .def_property_readonly("neighbor_distance", view(&Diagnosis::neighbor_distance))
      .def_property_readonly("global_distance", view(&Diagnosis::global_distance))
      .def_property_readonly("n_missing", view(&Diagnosis::n_missing))
      .def_property_readonly("local_share", view(&Diagnosis::local_share))
      .def_property_readonly("in_domain", view(&Diagnosis::in_domain))
      .def_property_readonly("contributions", view(&Diagnosis::contributions))
      .def_readonly("reason", &Diagnosis::reason)
      .def_readonly("limits", &Diagnosis::limits);

  py::class_<Neighbors>(module, "Neighbors")
      .def_property_readonly("distances", view(&Neighbors::distances))
      .def_property_readonly("indices", view(&Neighbors::indices))
      .def_property_readonly("weights", view(&Neighbors::weights));

  module.def(
      "local_dimension",
      [](const MatrixView& X, const MatrixView& queries, double variance,
         std::optional<Index> n_neighbors, bool scale, const Execution& execution) {
        return local_dimension(X, queries, {variance, n_neighbors, scale}, execution);
      },
      ReleaseGil());
}

}  // namespace localdr::python
