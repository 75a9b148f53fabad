#include "localdr/auto_lwpls.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kAutoType = "AutoLWPLS";
// Far more than a fit writes. `members` has a weight for each count.
constexpr Index kMostSavedComponents = 1000;

const ErrorModel& errors_of(const Predictor& predictor) {
  return predictor.errors.value();  // NOLINT(bugprone-unchecked-optional-access): see from_bytes
}

}  // namespace

AutoLWPLS& AutoLWPLS::fit(const MatrixView& X, const MatrixView& y, const VectorView& sample_weight,
                          const CrossValidation& cv, const Execution& execution) {
  Samples samples(X, y, sample_weight, cv.splits.empty() ? cv.groups : IndexVector());
  if (cv.splits.empty()) {
    require(cv.folds >= 2, "cv must be at least 2 folds, got ", cv.folds);
    require(X.rows() >= cv.folds, "cv=", cv.folds,
            " needs as many rows as folds, got n_samples=", X.rows());
    const auto [least, most] = std::minmax_element(samples.groups.begin(), samples.groups.end());
    require(cv.groups.size() == 0 || *least != *most,
            "groups must hold at least 2 groups of positive weight, got 1");
  }
  model_ = fit_stacked(std::move(samples), options_, cv, execution);
  return *this;
}

Matrix AutoLWPLS::predict(const MatrixView& X, const Execution& execution, Report* report) const {
  return require_fitted(model_).predict(X, execution, report);
}

Intervals AutoLWPLS::predict_interval(const MatrixView& X, double coverage,
                                      const Execution& execution, Report* report) const {
  return require_fitted(model_).predict_interval(X, coverage, execution, report);
}

Diagnosis AutoLWPLS::diagnose(const MatrixView& X, const Execution& execution) const {
  return require_fitted(model_).diagnose(X, execution);
}

LocalModel AutoLWPLS::local_model(const VectorView& x, const Execution& execution) const {
  return require_fitted(model_).local_model(x, execution);
}

std::vector<StackMember> AutoLWPLS::members() const {
  std::vector<StackMember> all;
  for (const Predictor& predictor : require_fitted(model_).predictors()) {
    for (const auto& member : predictor.stack.members()) {
      for (StackMember& entry : member->describe()) {
        entry.output = predictor.stack.targets().columns[0];
        all.push_back(std::move(entry));
      }
    }
  }
  std::stable_sort(all.begin(), all.end(), [](const StackMember& a, const StackMember& b) {
    return std::pair(a.output, -a.weights.sum()) < std::pair(b.output, -b.weights.sum());
  });
  return all;
}

Matrix AutoLWPLS::cv_predictions() const {
  const Samples& samples = require_fitted(model_).samples();
  Matrix predictions =
      Matrix::Constant(samples.given, n_outputs(), std::numeric_limits<double>::quiet_NaN());
  for (const Predictor& predictor : model_->predictors()) {
    const Targets& targets = predictor.stack.targets();
    const ErrorModel& errors = errors_of(predictor);
    for (Index i = 0; i < size_of(errors.tested()); ++i) {
      const Index row = errors.tested()[i];
      predictions(samples.arrivals[row], targets.columns[0]) =
          targets.value_at(row, 0, errors.errors()[i]);
    }
  }
  return predictions;
}

Vector AutoLWPLS::cv_rmse() const {
  Vector rmse(n_outputs());
  for (const Predictor& predictor : model_->predictors()) {
    const Targets& targets = predictor.stack.targets();
    rmse[targets.columns[0]] =
        clamp_to_finite(errors_of(predictor).rmse() * targets.scaling.units()[0]);
  }
  return rmse;
}

bool AutoLWPLS::scale() const {
  return require_fitted(model_).views().front().scaling().standardizes();
}
Index AutoLWPLS::n_features() const { return require_fitted(model_).samples().inputs(); }
Index AutoLWPLS::n_outputs() const { return require_fitted(model_).samples().outputs(); }

std::string AutoLWPLS::to_bytes(const Metadata& metadata) const {
  Record record = require_fitted(model_).record();
  record.set("options", Record().set("scale", options_.scale));
  return encode_model(kAutoType, record, metadata, n_features());
}

AutoLWPLS AutoLWPLS::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kAutoType);
  const Record& options = record.record("options");
  AutoLWPLS model;
  if (options.has("scale")) model.options_.scale = options.flag("scale");
  model.model_ = std::make_shared<FittedModel>(record);
  for (const Predictor& predictor : model.model_->predictors()) {
    require_intact(predictor.errors && predictor.stack.targets().outputs() == 1,
                   "an output has no held-out errors");
    for (const auto& member : predictor.stack.members()) {
      for (const Candidate& candidate : member->candidates) {
        require_intact(candidate.count <= kMostSavedComponents, "a count is out of range");
      }
    }
  }
  return model;
}

}  // namespace localdr
