#pragma once

#include <memory>
#include <vector>

#include "localdr/diagnostics.hpp"
#include "localdr/local_model.hpp"

namespace localdr {

class FittedModel;

/// What `LocalRegressor` and `AutoLWPLS` share: both keep their rows, and fit around each query.
///
/// X has one row a sample, and y one column an output. NaN in either is a missing value. Bad input
/// throws std::invalid_argument and leaves the model as it was. Any number of threads may call the
/// const members at once. Copies are cheap and independent.
///
/// Predictions and coefficients are those of the whole model. The rest of a diagnosis or a local
/// model, and the neighbours, are those of its heaviest local fit, before any fallback.
class LazyRegressor {
 public:
  Matrix predict(const MatrixView& X, const Execution& execution = {},
                 Report* report = nullptr) const;
  Diagnosis diagnose(const MatrixView& X, const Execution& execution = {}) const;
  LocalModel local_model(const VectorView& x, const Execution& execution = {}) const;
  Neighbors kneighbors(const MatrixView& X, const Execution& execution = {}) const;

  /// By row.
  std::vector<Outlier> outliers() const;
  /// For each row ever given, the number of its group, given or found. It is -1 for a row that is
  /// not stored. Negative numbers that were given, or a mix of given and found, are renumbered.
  IndexVector groups() const;
  Review review(const Execution& execution = {}) const;

  bool fitted() const { return model_ != nullptr; }
  /// Whether the columns are scaled.
  bool scale() const;
  Index n_features() const;
  Index n_outputs() const;
  /// The rows that are stored now, and the rows ever given.
  Index n_samples() const;
  Index n_samples_seen() const;
  /// The number of the oldest stored row, among all rows ever given.
  Index oldest_row() const;

 protected:
  LazyRegressor() = default;
  const FittedModel& model() const;

  std::shared_ptr<FittedModel> model_;
};

}  // namespace localdr
