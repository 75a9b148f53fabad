#include "localdr/auto_lwpls.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/growth.hpp"
#include "regression/estimators/options.hpp"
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
  require(options_.max_samples.value_or(2) >= 2, "max_samples must be at least 2, got ",
          options_.max_samples.value_or(2));
  Samples samples = Samples(X, y, sample_weight, cv.groups).newest(options_.max_samples);
  if (cv.splits.empty()) {
    require(cv.folds >= 2, "cv must be at least 2 folds, got ", cv.folds);
    require(X.rows() >= cv.folds, "cv=", cv.folds,
            " needs as many rows as folds, got n_samples=", X.rows());
    const auto [least, most] = std::minmax_element(samples.labels.begin(), samples.labels.end());
    require(cv.groups.size() == 0 || *least != *most,
            "groups must hold at least 2 groups of positive weight, got 1");
  }
  model_ = fit_stacked(std::move(samples), options_, cv, execution, false);
  folds_ = cv.splits.empty() ? cv.folds : CrossValidation().folds;
  return *this;
}

AutoLWPLS& AutoLWPLS::partial_fit(const MatrixView& X, const MatrixView& y,
                                  const VectorView& sample_weight, const Execution& execution,
                                  const IndexVector& groups) {
  if (!fitted()) return fit(X, y, sample_weight, {folds_, groups, {}}, execution);
  const auto tune = [&](Samples all) {
    return fit_stacked(std::move(all), options_, {folds_, {}, {}}, execution, true);
  };
  Samples later = model_->samples().later(X, y, sample_weight, groups);
  if (later.size() <= n_samples() / 2) {
    add_rows(model_, std::move(later), options_.max_samples, execution, tune);
    return *this;
  }
  // A model can judge and score only so many rows at once. An error leaves `model_` as it was.
  std::shared_ptr<FittedModel> grown = model_;
  for (Index first = 0, count = 0; first < X.rows(); first += count) {
    count = std::min(grown->samples().size() / 2 + 1, X.rows() - first);
    const Samples part = grown->samples().later(
        X.middleRows(first, count), y.middleRows(first, count),
        sample_weight.size() > 0 ? Vector(sample_weight.segment(first, count)) : Vector(),
        groups.size() > 0 ? IndexVector(groups.segment(first, count)) : IndexVector());
    add_rows(grown, part, options_.max_samples, execution, tune);
  }
  model_ = std::move(grown);
  return *this;
}

bool AutoLWPLS::try_append(const MatrixView& X, const MatrixView& y,
                           const VectorView& sample_weight, const IndexVector& groups) {
  return fitted() && add_rows(model_, model_->samples().later(X, y, sample_weight, groups),
                              options_.max_samples, {1, {}}, {});
}

Vector AutoLWPLS::bias() const {
  Vector offsets(n_outputs());
  for (const Predictor& predictor : model_->predictors())
    offsets[predictor.stack.targets().columns[0]] = predictor.bias();
  return offsets;
}

Intervals AutoLWPLS::predict_interval(const MatrixView& X, double coverage,
                                      const Execution& execution, Report* report) const {
  return model().predict_interval(X, coverage, execution, report);
}

std::vector<StackMember> AutoLWPLS::members() const {
  std::vector<StackMember> all;
  for (const Predictor& predictor : model().predictors()) {
    for (const auto& member : predictor.stack.members()) {
      for (StackMember& entry : member->describe()) {
        entry.output = predictor.stack.targets().columns[0];
        entry.view = model_->views()[member->view].describe();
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
  const Samples& samples = model().samples();
  Matrix predictions =
      Matrix::Constant(samples.given, n_outputs(), std::numeric_limits<double>::quiet_NaN());
  for (const Predictor& predictor : model_->predictors()) {
    const Targets& targets = predictor.stack.targets();
    const ErrorModel& errors = errors_of(predictor);
    for (Index i = 0; i < size_of(errors.tested()); ++i) {
      const Index row = errors.tested()[i];
      if (row < samples.first) continue;
      predictions(samples.arrivals[row], targets.columns[0]) =
          targets.value_at(row, 0, errors.errors()[i]);
    }
  }
  // The model has never seen the values that it set aside.
  for (const Outlier& outlier : samples.outliers) {
    if (outlier.is_reading()) continue;
    const Matrix at_row = predict(samples.x.matrix().row(samples.row_of(outlier.row)));
    for (Index j = 0; j < n_outputs(); ++j) {
      if (outlier.whole_row || outlier.column == j) predictions(outlier.row, j) = at_row(0, j);
    }
  }
  for (Index row = samples.first; row < samples.end(); ++row)
    predictions.row(samples.arrivals[row]) -= samples.corrections.matrix().row(row);
  return predictions;
}

Vector AutoLWPLS::cv_rmse() const {
  Vector rmse(n_outputs());
  for (const Predictor& predictor : model().predictors()) {
    const Targets& targets = predictor.stack.targets();
    rmse[targets.columns[0]] =
        clamp_to_finite(errors_of(predictor).rmse() * targets.scaling.units()[0]);
  }
  return rmse;
}

std::string AutoLWPLS::to_bytes(const Metadata& metadata) const {
  Record record = model().record();
  record.set("options", record_of(options_)).set("folds", folds_);
  return encode_model(kAutoType, record, metadata, n_features());
}

AutoLWPLS AutoLWPLS::from_bytes(std::string_view bytes) {
  const Record record = decode_model(bytes, kAutoType);
  AutoLWPLS model(auto_options_from(record.record("options")));
  model.folds_ = record.integer("folds", 2);
  model.model_ = std::make_shared<FittedModel>(record);
  model.options_.wavelengths = model.model_->samples().wavelengths;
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
