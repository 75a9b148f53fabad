#include "localdr/auto_lwpls.hpp"

#include <algorithm>
#include <utility>

#include "io/container.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/estimators/options.hpp"
#include "regression/upkeep/transfer.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::string_view kAutoType = "AutoLWPLS";

}  // namespace

AutoLWPLS& AutoLWPLS::fit(const MatrixView& X, const MatrixView& y, const VectorView& sample_weight,
                          const CrossValidation& cv, const Execution& execution) {
  model_ = fit_stacked(Samples(X, y, sample_weight, cv.groups).newest(options_.max_samples),
                       options_, cv, execution, false);
  set_metadata(labelled(options_.labels));
  folds_ = cv.splits.empty() ? cv.folds : CrossValidation().folds;
  return *this;
}

AutoLWPLS& AutoLWPLS::partial_fit(const MatrixView& X, const MatrixView& y,
                                  const VectorView& sample_weight, const Execution& execution,
                                  const IndexVector& groups) {
  if (!fitted()) return fit(X, y, sample_weight, {folds_, groups, {}}, execution);
  add_rows(model_, model_->samples().later(X, y, sample_weight, groups), options_.max_samples,
           execution, tuning_again(options_, folds_, execution));
  return *this;
}

bool AutoLWPLS::try_append(const MatrixView& X, const MatrixView& y,
                           const VectorView& sample_weight, const IndexVector& groups) {
  return fitted() && add_rows(model_, model_->samples().later(X, y, sample_weight, groups),
                              options_.max_samples, {1, {}}, {});
}

AutoLWPLS AutoLWPLS::transfer(const PairedScans& scans, const Execution& execution) const {
  AutoLWPLS moved = *this;
  moved.options_ = with_columns_of(scans, options_);
  moved.model_ = transfer_model(model(), scans, tuning_again(moved.options_, folds_, execution));
  moved.set_metadata(labelled(moved.options_.labels, metadata()));
  return moved;
}

Vector AutoLWPLS::bias() const {
  Vector offsets(n_outputs());
  for (const Predictor& predictor : model_->predictors())
    offsets[predictor.stack.targets().columns[0]] = predictor.bias();
  return offsets;
}

Intervals AutoLWPLS::predict_interval(const MatrixView& X, double coverage,
                                      const Execution& execution, Report* report) const {
  return model().on_given_rows(X, report, [&](const MatrixView& rows) {
    return model_->predict_interval(rows, coverage, execution, report);
  });
}

std::vector<StackMember> AutoLWPLS::members() const { return members_of(model()); }

Matrix AutoLWPLS::cv_predictions() const {
  const Samples& samples = model().samples();
  Matrix predictions = Matrix::Constant(samples.given, n_outputs(), kGap);
  for (const Predictor& predictor : model_->predictors()) {
    const Targets& targets = predictor.stack.targets();
    const ErrorModel& errors = predictor.held_out();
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
    const Matrix at_row =
        model_->predict(samples.x.matrix().row(samples.row_of(outlier.row)), {}, nullptr);
    for (Index j = 0; j < n_outputs(); ++j) {
      if (outlier.whole_row || outlier.column == j) predictions(outlier.row, j) = at_row(0, j);
    }
  }
  for (Index row = samples.first; row < samples.end(); ++row)
    predictions.row(samples.arrivals[row]) -= samples.corrections(row).matrix();
  return predictions;
}

Vector AutoLWPLS::cv_rmse() const {
  Vector rmse(n_outputs());
  for (const Predictor& predictor : model().predictors()) {
    const Targets& targets = predictor.stack.targets();
    rmse[targets.columns[0]] =
        clamp_to_finite(predictor.held_out().rmse() * targets.scaling.units()[0]);
  }
  return rmse;
}

std::string AutoLWPLS::to_bytes(const Metadata& metadata) const {
  return encode_model(kAutoType,
                      model().record().set("options", record_of(options_)).set("folds", folds_),
                      completed(metadata), n_features());
}

AutoLWPLS AutoLWPLS::from_bytes(std::string_view bytes) {
  Metadata metadata;
  const Record record = decode_model(bytes, kAutoType, &metadata);
  AutoLWPLS model(auto_options_from(record.record("options")));
  model.folds_ = record.integer("folds", 2);
  model.model_ = load_model(record, model.options_);
  for (const Predictor& predictor : model.model_->predictors()) {
    require_intact(predictor.errors && predictor.stack.targets().outputs() == 1,
                   "an output has no held-out errors");
  }
  model.set_metadata(std::move(metadata));
  return model;
}

}  // namespace localdr
