#include <algorithm>
#include <localdr/online_lwpls.hpp>
#include <memory>
#include <utility>

#include "bindings.hpp"

namespace localdr::python {
namespace {

// Predicting this many rows takes longer than the copy that an update would have to make meanwhile.
constexpr Index kRowsWorthReleasing = 2048;

// A model that Python threads may share. Short calls keep the GIL, which serves as their lock. Long
// ones release it and read a snapshot, and a thread that learns meanwhile moves on to a copy.
class SharedModel {
 public:
  explicit SharedModel(OnlineLWPLS model)
      : model_(std::make_shared<OnlineLWPLS>(std::move(model))) {}

  const OnlineLWPLS& get() const { return *model_; }

  template <class Read>
  auto read_without_gil(Read read) const {
    // A signal handler may run in the middle of a batch, and let other threads in.
    const auto snapshot = writers_ > 0 ? std::make_shared<OnlineLWPLS>(*model_) : model_;
    const GilReleased released;
    return read(std::as_const(*snapshot));
  }

  template <class Write>
  auto write(Write write) {
    if (model_.use_count() > 1) model_ = std::make_shared<OnlineLWPLS>(*model_);
    ++writers_;
    const auto leave = [](int* writers) { --*writers; };
    const std::unique_ptr<int, decltype(leave)> writing(&writers_, leave);
    return write(*model_);
  }

 private:
  std::shared_ptr<OnlineLWPLS> model_;
  int writers_ = 0;
};

SharedModel fit_online(const MatrixView& x, const MatrixView& y, const VectorView& weights,
                       const OnlineOptions& options, const Execution& execution) {
  OnlineLWPLS model(x.cols(), y.cols(), options);
  model.partial_fit(x, y, weights, execution);
  return SharedModel(std::move(model));
}

std::pair<Matrix, Matrix> predict_online(const SharedModel& shared, const MatrixView& x,
                                         const Execution& execution) {
  const auto predict = [&](const OnlineLWPLS& model) { return model.predict_rows(x, execution); };
  OnlinePrediction result = x.rows() < kRowsWorthReleasing ? shared.get().predict_rows(x)
                                                           : shared.read_without_gil(predict);
  return {std::move(result.mean), std::move(result.std)};
}

py::bytes online_to_bytes(const SharedModel& shared, const Metadata& metadata) {
  std::string text =
      shared.read_without_gil([&](const OnlineLWPLS& model) { return model.to_bytes(metadata); });
  // Even filling a bytes object of this size would take many ticks of a control loop.
  py::bytes bytes(nullptr, text.size());
  char* target = PyBytes_AsString(bytes.ptr());
  {
    const GilReleased released;
    std::copy(text.begin(), text.end(), target);
    std::string().swap(text);
  }
  return bytes;
}

SharedModel online_from_bytes(const py::bytes& bytes) {
  const std::string_view view = bytes;
  const GilReleased released;
  return SharedModel(OnlineLWPLS::from_bytes(view, /*preallocate=*/false));
}

template <auto kGetter>
auto property_of_model(const SharedModel& shared) {
  return (shared.get().*kGetter)();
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

  py::class_<SharedModel>(module, "OnlineLWPLS")
      .def(py::init(&online_from_bytes))
      .def("to_bytes", &online_to_bytes)
      .def("__reduce__",
           [](const SharedModel& shared) {
             return py::make_tuple(py::type::of<SharedModel>(),
                                   py::make_tuple(online_to_bytes(shared, {})));
           })
      .def("__deepcopy__",
           [](const SharedModel& shared, const py::object& /*memo*/) {
             return shared.read_without_gil(
                 [](const OnlineLWPLS& model) { return SharedModel(model); });
           })
      .def("update",
           [](SharedModel& shared, const SampleView& x, const SampleView& y, double weight) {
             return shared.write([&](OnlineLWPLS& model) { return model.update(x, y, weight); });
           })
      .def("partial_fit",
           [](SharedModel& shared, const MatrixView& x, const MatrixView& y,
              const VectorView& weights, const Execution& execution) {
             shared.write([&](OnlineLWPLS& model) { model.partial_fit(x, y, weights, execution); });
           })
      .def("feedforward",
           [](const SharedModel& shared, const SampleView& x) {
             Vector command(shared.get().n_outputs());
             shared.get().feedforward(x, command);
             return command;
           })
      .def("predict", &predict_online)
      .def("jacobian",
           [](const SharedModel& shared, const SampleView& x) {
             Matrix jacobian(shared.get().n_outputs(), shared.get().n_features());
             shared.get().jacobian(x, jacobian);
             return jacobian;
           })
      .def_property_readonly("options", &property_of_model<&OnlineLWPLS::options>)
      .def_property_readonly("n_features", &property_of_model<&OnlineLWPLS::n_features>)
      .def_property_readonly("n_outputs", &property_of_model<&OnlineLWPLS::n_outputs>)
      .def_property_readonly("n_fields", &property_of_model<&OnlineLWPLS::n_fields>)
      .def_property_readonly("n_samples_seen", &property_of_model<&OnlineLWPLS::n_samples_seen>)
      .def_property_readonly("n_skipped", &property_of_model<&OnlineLWPLS::n_skipped>)
      .def_property_readonly("n_changes", &property_of_model<&OnlineLWPLS::n_changes>);
}

}  // namespace localdr::python
