// The public models work on the user's columns, and a fitted model on the working ones.

#include <algorithm>
#include <map>

#include "localdr/lazy_regressor.hpp"
#include "regression/estimators/fitted_model.hpp"
#include "regression/rows/arrangement.hpp"
#include "support/validation.hpp"

namespace localdr {

const FittedModel& LazyModel::model() const {
  require(fitted(), "the model has not been fitted");
  return *model_;
}

Matrix LazyRegressor::predict(const MatrixView& X, const Execution& execution,
                              Report* report) const {
  return model().on_given_rows(
      X, report, [&](const MatrixView& rows) { return model_->predict(rows, execution, report); });
}

Diagnosis LazyModel::diagnose(const MatrixView& X, const Execution& execution) const {
  Diagnosis result = model().on_given_rows(
      X, nullptr, [&](const MatrixView& rows) { return model_->diagnose(rows, execution); });
  const Layout& layout = *model_->samples().layout;
  if (layout.is_identity()) return result;
  const Matrix slopes = layout.in_given_order(Eigen::Map<const Matrix>(
      result.coef.data(), X.rows() * n_outputs(), model_->samples().inputs()));
  result.coef = Eigen::Map<const Matrix>(slopes.data(), X.rows(), n_outputs() * X.cols());
  result.contributions = layout.in_given_order(result.contributions);
  return result;
}

LocalModel LazyModel::local_model(const VectorView& x, const Execution& execution) const {
  require_queries(x.transpose(), n_features(), "x", Gaps::kAllowed);
  const Layout& layout = *model_->samples().layout;
  LocalModel result = model_->local_model(x(layout.order()), execution);
  if (layout.is_identity()) return result;
  for (Matrix* rows : {&result.coef, &result.components, &result.loadings})
    *rows = layout.in_given_order(*rows);
  const auto widened = [&](const Vector& values) -> Vector {
    return layout.in_given_order(values.transpose()).transpose();
  };
  result.center = widened(result.center);
  if (result.vip.size() > 0) result.vip = widened(result.vip);
  // Under preprocessing, the factors' columns are those of the view.
  const Index p = model_->samples().inputs();
  if (result.factors && result.factors->noise_variance.size() == p + n_outputs()) {
    const auto with_outputs = [&](const Vector& values) -> Vector {
      return (Vector(x.size() + n_outputs()) << widened(values.head(p)), values.tail(n_outputs()))
          .finished();
    };
    result.factors->noise_variance = with_outputs(result.factors->noise_variance);
    result.factors->at_noise_floor =
        with_outputs(result.factors->at_noise_floor.cast<double>()).cast<bool>();
  }
  return result;
}

Neighbors LazyModel::kneighbors(const MatrixView& X, const Execution& execution) const {
  return model().on_given_rows(
      X, nullptr, [&](const MatrixView& rows) { return model_->kneighbors(rows, execution); });
}

Review LazyModel::review(const Execution& execution) const { return model().review(execution); }

std::vector<Outlier> LazyModel::outliers() const {
  const Samples& samples = model().samples();
  std::vector<Outlier> all = samples.outliers;
  for (Outlier& outlier : all) {
    const Index row = samples.row_of(outlier.row);
    if (outlier.reason == Outlier::Reason::kInputs) {
      outlier.column = samples.layout->order()[outlier.column];
    } else {
      outlier.value = samples.given_y.row(row)[outlier.column];
      outlier.expected -= samples.corrections(row)[outlier.column];
    }
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Outlier& a, const Outlier& b) { return a.row < b.row; });
  return all;
}

IndexVector LazyModel::groups() const {
  const Samples& samples = model().samples();
  const bool as_given =
      *std::min_element(samples.labels.begin() + samples.first, samples.labels.end()) >= 0;
  IndexVector groups = IndexVector::Constant(samples.given, -1);
  std::map<std::pair<Index, Index>, Index> numbers;
  for (Index row = samples.first; row < samples.end(); ++row) {
    const Index label = samples.labels[row];
    const std::pair key(label, label == Samples::kNoLabel ? samples.groups[row] : 0);
    groups[samples.arrivals[row]] =
        as_given ? label : numbers.emplace(key, numbers.size()).first->second;
  }
  return groups;
}

TrainingData LazyModel::training_data() const {
  const Samples& samples = model().samples();
  const auto live = [&](const std::vector<Index>& values) {
    return Eigen::Map<const IndexVector>(&values[samples.first], samples.size());
  };
  TrainingData data{given_inputs(samples),
                    samples.given_y.matrix(samples.first),
                    as_vector(samples.weights, samples.first),
                    {},
                    live(samples.arrivals)};
  if ((live(samples.labels).array() != kNoGroup).any()) data.groups = live(samples.labels);
  return data;
}

std::vector<Block> LazyModel::blocks() const { return model().samples().layout->blocks(); }
Vector LazyModel::wavelengths() const { return model().samples().layout->wavelengths(); }

bool LazyModel::scale() const {
  return model().lead_context(model().leading()).view.scaling().standardizes();
}

Index LazyModel::n_features() const { return model().samples().layout->given_cols(); }
Index LazyModel::n_outputs() const { return model().outputs(); }
Index LazyModel::n_samples() const { return model().samples().size(); }
Index LazyModel::n_samples_seen() const { return model().samples().given; }
Index LazyModel::oldest_row() const { return model().samples().arrivals[model().samples().first]; }

}  // namespace localdr
