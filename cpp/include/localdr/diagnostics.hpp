#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "localdr/execution.hpp"
#include "localdr/types.hpp"

namespace localdr {

/// A value that was set aside as wrong, and is treated as a missing one.
struct Outlier {
  /// Whether it is in y or in X.
  enum class Reason { kReference, kInputs };

  /// Counts every row given to `fit` and `partial_fit`. In a `Report`, it counts the queries.
  Index row = 0;
  Reason reason = Reason::kReference;
  /// The output or the input. For a whole row, the input that is furthest off.
  Index column = 0;
  double value = 0;
  /// What the other rows, or the row's other inputs, led the model to expect.
  double expected = 0;
  /// Whether the inputs are wrong as a whole, so that the model does without the row.
  bool whole_row = false;

  bool is_reading() const { return reason == Reason::kInputs && !whole_row; }
};

/// What a call noticed besides its result.
struct Report {
  /// Rows far outside the training data as a whole. Their predictions are finite, but guesses.
  Index far_rows = 0;
  /// Rows whose missing inputs add much more uncertainty than the model's own error.
  Index uncertain_rows = 0;
  /// Rows that lie further along some direction than the training rows bear out. Their predictions
  /// were held back, towards the mean of their neighbours.
  Index held_back_rows = 0;
  /// Readings that the rest of their rows contradict, and that were treated as missing.
  std::vector<Outlier> repairs;
  /// Rows that resemble none of the classes. A few per cent of ordinary rows do too, so this is 0
  /// unless there are more than chance explains, or one is far from all classes.
  Index unfamiliar_rows = 0;
};

/// Training rows, each judged without itself and the rows that are held out with it.
struct Review {
  /// Up to 5,000 rows, and all that were set aside. They are counted as in `Outlier`.
  IndexVector rows;
  Matrix references;
  /// The prediction less the reference, with a column for each output. NaN where it is missing.
  Matrix errors;
  /// The largest of the row's distances, as a multiple of its limit in the domain.
  Vector distances;
};

/// The largest values that held-out training rows make ordinary.
struct DomainLimits {
  double t2 = 0;
  double q_residual = 0;
  double neighbor_distance = 0;
  /// Infinite for a model from a version 1 file, which did not measure it.
  double global_distance = 0;
};

/// What the local model did at each query. Every member has one row a query.
struct Diagnosis {
  Matrix prediction;
  /// The slopes of the first output, then those of the next.
  Matrix coef;
  Matrix intercept;
  IndexVector n_components;
  Vector effective_sample_size;
  /// The query's squared Mahalanobis distance in its local scores.
  Vector t2;
  /// The squared length of the part of the (scaled) query that the local components miss.
  Vector q_residual;
  /// To the nearest training row, in the model's metric.
  Vector neighbor_distance;
  /// The squared Mahalanobis distance of the raw row from all the training rows.
  Vector global_distance;
  /// The inputs that were missing or wrong, and have been filled in.
  IndexVector n_missing;
  /// The local model's share of the prediction. The rest is the global model's.
  Vector local_share;
  /// Whether the four distances are within `limits`, no input contradicts the others, no constant
  /// column has moved, no decisive input is missing, and no prediction was held back. Where outputs
  /// have models of their own, the query must suit each.
  BoolVector in_domain;
  DomainLimits limits;
  /// In plain words, the first of those tests that the row failed. It is empty for a row in domain.
  std::vector<std::string_view> reason;
  /// How far each reading lies from what the rest of its row predicts, in the standard deviations
  /// that training rows show there. The largest are those that make a row unusual.
  Matrix contributions;
};

/// Each query's neighbours, nearest first. Ties can give a query more than `n_neighbors`, of which
/// up to twice that many are listed. Shorter rows are then filled with index -1, infinite distance
/// and weight 0.
struct Neighbors {
  Matrix distances;
  /// Counts every row given to `fit` and `partial_fit`.
  IndexMatrix indices;
  /// Kernel times sample weight, summing to 1 over all of a query's neighbours.
  Matrix weights;
};

struct DimensionOptions {
  double variance = 0.9;
  /// Empty for all rows.
  std::optional<Index> n_neighbors = 100;
  /// Divides each column by its standard deviation first.
  bool scale = false;
};

/// For each query, the number of principal components that explain `variance` of the variance of
/// its tricube-weighted neighbours in X.
IndexVector local_dimension(const MatrixView& X, const MatrixView& queries,
                            const DimensionOptions& options = {}, const Execution& execution = {});

}  // namespace localdr
