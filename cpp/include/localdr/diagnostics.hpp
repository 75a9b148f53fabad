#pragma once

#include <optional>

#include "localdr/execution.hpp"
#include "localdr/types.hpp"

namespace localdr {

/// What a call noticed besides its result.
struct Report {
  /// Rows far outside the training data as a whole. Their predictions are finite, but guesses.
  Index far_rows = 0;
};

/// The 99th percentiles of the training rows' own held-out values.
struct DomainLimits {
  double t2 = 0;
  double q_residual = 0;
  double neighbor_distance = 0;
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
  /// The local model's share of the prediction. The rest is the global model's.
  Vector local_share;
  /// Whether `t2`, `q_residual` and `neighbor_distance` are all within `limits`.
  BoolVector in_domain;
  DomainLimits limits;
};

/// Each query's neighbours, nearest first. Ties can give a query more than `n_neighbors`; shorter
/// rows are then filled with index -1, infinite distance and weight 0.
struct Neighbors {
  Matrix distances;
  /// Counts every row given to `fit` and `partial_fit`.
  IndexMatrix indices;
  /// Kernel times sample weight, summing to 1 in each row.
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
