#include <localdr/online_lwpls.hpp>

#include "bindings.hpp"

// Every call on a model that Python threads may share keeps the GIL, which serves as its lock.

namespace localdr::python {
namespace {

// Predicting this many rows takes longer than copying a full model.
constexpr Index kRowsWorthCopying = 2048;

OnlineLWPLS fit_online(const MatrixView& x, const MatrixView& y, const VectorView& weights,
                       const OnlineOptions& options, const Execution& execution) {
  OnlineLWPLS model(x.cols(), y.cols(), options);
  model.partial_fit(x, y, weights, execution);
  return model;
}

std::pair<Matrix, Matrix> predict_online(const OnlineLWPLS& model, const MatrixView& x,
                                         const Execution& execution) {
  OnlinePrediction result;
  if (x.rows() < kRowsWorthCopying) {
    result = model.predict_rows(x);
  } else {
    const auto copy = std::make_unique<const OnlineLWPLS>(model);
    const GilReleased released;
    result = copy->predict_rows(x, execution);
  }
  return {std::move(result.mean), std::move(result.std)};
}

}  // namespace

void bind_online_lwpls(py::module_& module) {
  py::class_<OnlineOptions>(module, "OnlineOptions")
      .def(py::init([](Index max_fields, std::optional<double> half_life, Vector input_scale) {
        // Python allocates at every call anyway, so a model takes memory only as it grows.
        return OnlineOptions{max_fields, half_life, std::move(input_scale), false};
      }))
      .def("__eq__",
           [](const OnlineOptions& a, const OnlineOptions& b) {
             return a.max_fields == b.max_fields && a.half_life == b.half_life &&
                    a.input_scale.size() == b.input_scale.size() && a.input_scale == b.input_scale;
           })
      .def_readonly("max_fields", &OnlineOptions::max_fields)
      .def_readonly("half_life", &OnlineOptions::half_life)
      .def_readonly("input_scale", &OnlineOptions::input_scale);

  module.def("fit_online", &fit_online, ReleaseGil());

  py::class_<OnlineLWPLS> learner(module, "OnlineLWPLS");
  learner.def("update", &OnlineLWPLS::update, py::return_value_policy::copy)
      .def("partial_fit", py::overload_cast<const MatrixView&, const MatrixView&, const VectorView&,
                                            const Execution&>(&OnlineLWPLS::partial_fit))
      .def("feedforward",
           [](const OnlineLWPLS& model, const SampleView& x) {
             Vector command(model.n_outputs());
             model.feedforward(x, command);
             return command;
           })
      .def("predict", &predict_online)
      .def("jacobian",
           [](const OnlineLWPLS& model, const SampleView& x) {
             Matrix jacobian(model.n_outputs(), model.n_features());
             model.jacobian(x, jacobian);
             return jacobian;
           })
      .def_property_readonly("options", &OnlineLWPLS::options, py::return_value_policy::copy)
      .def_property_readonly("n_features", &OnlineLWPLS::n_features)
      .def_property_readonly("n_outputs", &OnlineLWPLS::n_outputs)
      .def_property_readonly("n_fields", &OnlineLWPLS::n_fields)
      .def_property_readonly("n_samples_seen", &OnlineLWPLS::n_samples_seen)
      .def_property_readonly("n_skipped", &OnlineLWPLS::n_skipped)
      .def_property_readonly("n_changes", &OnlineLWPLS::n_changes);
  bind_bytes(learner);
}

}  // namespace localdr::python
