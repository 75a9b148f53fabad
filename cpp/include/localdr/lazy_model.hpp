#pragma once

#include <memory>
#include <string>
#include <vector>

#include "localdr/columns.hpp"
#include "localdr/diagnostics.hpp"
#include "localdr/local_model.hpp"

namespace localdr {

class FittedModel;

/// In `TrainingData::groups`, for a row that was given none.
constexpr Index kNoGroup = -Eigen::NumTraits<Index>::highest();

/// The stored rows as they were given, with their gaps and the values that were set aside.
struct TrainingData {
  Matrix X;
  /// For a classifier, one column with the number of each row's class.
  Matrix y;
  Vector sample_weight;
  /// Empty if none were given.
  IndexVector groups;
  /// Each row's number among all rows ever given.
  IndexVector labels;
};

/// Some samples that were scanned on two instruments, in the same order. They need no references.
struct PairedScans {
  Matrix X_new;
  /// It has the model's columns.
  Matrix X_old;
  /// Of the columns of `X_new`, as in the options. Without either, they are those of `X_old`.
  std::vector<std::string> labels;
  Vector wavelengths;
  /// Of the columns of `X_old`. They are read only if the model was fitted without labels.
  std::vector<std::string> old_labels;
};

/// The base of all models that keep their rows and fit around each query.
///
/// X has one row a sample, and NaN is a missing value. Bad input throws std::invalid_argument and
/// leaves the model as it was. Any number of threads may call the const members at once. Copies are
/// cheap and independent.
///
/// Coefficients are those of the whole model, or for a classifier those of a local regression on
/// the classes' indicators. The rest of a diagnosis or a local model, and the neighbours, are those
/// of its heaviest local fit, before any fallback.
class LazyModel {
 public:
  Diagnosis diagnose(const MatrixView& X, const Execution& execution = {}) const;
  LocalModel local_model(const VectorView& x, const Execution& execution = {}) const;
  Neighbors kneighbors(const MatrixView& X, const Execution& execution = {}) const;

  /// The stored values that were set aside, by row.
  std::vector<Outlier> outliers() const;
  /// For each row ever given, the number of its group, given or found. It is -1 for a row that is
  /// not stored. Negative numbers that were given, or a mix of given and found, are renumbered.
  IndexVector groups() const;
  Review review(const Execution& execution = {}) const;
  /// Rows of weight 0, rows without any reference and those that `max_samples` has retired are not
  /// stored.
  TrainingData training_data() const;

  /// The spectra and the other columns in the order of X, and then any that are ignored.
  std::vector<Block> blocks() const;
  /// For each column of X: given or read from its label, or else NaN. Empty if none has one.
  Vector wavelengths() const;

  bool fitted() const { return model_ != nullptr; }
  /// Whether a copy shares its rows, so that the next update must first copy them.
  bool is_shared() const { return model_.use_count() > 1; }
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
  LazyModel() = default;
  const FittedModel& model() const;

  std::shared_ptr<FittedModel> model_;
};

}  // namespace localdr
