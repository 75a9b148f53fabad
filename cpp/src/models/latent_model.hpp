#pragma once

#include <vector>

#include "linalg/table.hpp"

namespace localdr {

/// What every method produces, for centered x and y. Each table has one row a component.
///
///     scores t = rotations · x,    ŷ = output_loadingsᵀ t,    x̂ = loadingsᵀ t
struct LatentModel {
  Table rotations;
  Table loadings;
  Table output_loadings;
  /// The unit directions u, for the methods that extract components one by one.
  Table directions;
  /// The weighted variance of each score.
  std::vector<double> score_variances;
  /// Each component's share of the input variance, from the methods that see the rows themselves.
  std::vector<double> explained;
  /// For correlated scores, a map to uncorrelated ones of unit variance. Otherwise it has no rows.
  Table whitening;

  Index count() const { return rotations.rows(); }

  /// Starts a model without components.
  void reset(Index inputs, Index outputs);

  /// Keeps the leading components. The values of new ones are unspecified.
  void resize(Index components);

  /// Appends `direction` and its rotation: the vector that gives from x itself the score that
  /// `direction` gives from x less the earlier components. The caller fills in the other new rows.
  void begin_component(const double* direction);
  /// Takes the last `begin_component` back.
  void drop_component();
  /// Makes a model of the `fitted` outputs one of all `outputs`, with no slope for the others.
  void widen_outputs(const std::vector<Index>& fitted, Index outputs);

  /// Sets `score_variances` and `whitening` from the scores of the rows of a weighted block.
  void measure_scores(const Table& x, Table& workspace);

  /// The squared Mahalanobis distance from the center of the first `components` scores.
  double t2(const double* scores, Index components) const;

  /// The slopes of the first `components` components, one row an output from `first_row` on.
  void slopes(Index components, Table& out, Index first_row = 0) const;
};

}  // namespace localdr
