#include "localdr/lazy_regressor.hpp"

#include <algorithm>
#include <map>

#include "regression/estimators/fitted_model.hpp"
#include "support/validation.hpp"

namespace localdr {

const FittedModel& LazyRegressor::model() const {
  require(fitted(), "the model has not been fitted");
  return *model_;
}

Matrix LazyRegressor::predict(const MatrixView& X, const Execution& execution,
                              Report* report) const {
  return model().predict(X, execution, report);
}

Diagnosis LazyRegressor::diagnose(const MatrixView& X, const Execution& execution) const {
  return model().diagnose(X, execution);
}

LocalModel LazyRegressor::local_model(const VectorView& x, const Execution& execution) const {
  return model().local_model(x, execution);
}

Neighbors LazyRegressor::kneighbors(const MatrixView& X, const Execution& execution) const {
  return model().kneighbors(X, execution);
}

Review LazyRegressor::review(const Execution& execution) const { return model().review(execution); }

std::vector<Outlier> LazyRegressor::outliers() const {
  const Samples& samples = model().samples();
  std::vector<Outlier> all = samples.outliers;
  for (Outlier& outlier : all) {
    if (outlier.reason != Outlier::Reason::kReference) continue;
    const double correction = samples.corrections.row(samples.row_of(outlier.row))[outlier.column];
    outlier.value -= correction;
    outlier.expected -= correction;
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Outlier& a, const Outlier& b) { return a.row < b.row; });
  return all;
}

IndexVector LazyRegressor::groups() const {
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

bool LazyRegressor::scale() const {
  return model().lead_context(model().leading()).view.scaling().standardizes();
}

Index LazyRegressor::n_features() const { return model().samples().inputs(); }
Index LazyRegressor::n_outputs() const { return model().samples().outputs(); }
Index LazyRegressor::n_samples() const { return model().samples().size(); }
Index LazyRegressor::n_samples_seen() const { return model().samples().given; }
Index LazyRegressor::oldest_row() const {
  return model().samples().arrivals[model().samples().first];
}

}  // namespace localdr
