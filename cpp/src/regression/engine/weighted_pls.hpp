#pragma once

#include <vector>

#include "models/moment_pls.hpp"
#include "regression/engine/scaled_rows.hpp"

namespace localdr {

/// PLS on the same rows under many weightings, such as those of queries or of folds. All of them
/// share each matrix product. A fit that has fewer than about nine digits is not trusted.
class WeightedPls {
 public:
  struct Fit {
    MomentPls pls;
    /// The outputs are centered at this stored row plus `y_mean`, in scaled units.
    Index anchor = 0;
    Table y_mean;
    std::vector<char> varies;
    Table cross;
    double y_variance = 0;
  };

  WeightedPls(const TrainingSet& set, const ScaledRows& rows) : set_(set), rows_(rows) {}

  /// Starts again with so many fits, each of which needs a call of `weigh`.
  void resize(Index count);
  /// Gives fit `i` the weights of the `nearby` rows, which must be among the scaled ones.
  void weigh(Index i, const Neighborhood& nearby);
  /// `column_weights` has no rows, or one for each fit, by which that multiplies the columns.
  void solve(Index components, const Table& column_weights = {});

  const Fit& operator[](Index i) const { return fits_[i]; }
  /// A fit's mean of the scaled rows, without its column weights.
  ConstRow mean(Index i) const { return means_.row(i); }

 private:
  void find_cross_covariances(Index output);
  void solve_from_covariances();
  void solve_from_products(const Table& column_weights);
  void multiply_by_covariances();

  const TrainingSet set_;
  const ScaledRows& rows_;
  std::vector<Fit> fits_;
  // Where each stored row lies among the scaled ones, unless those are all.
  std::vector<Index> places_;
  std::vector<Index> active_;
  // One row a fit.
  Table weights_;
  Table means_;
  // One row an active fit.
  Table rotations_;
  Table scores_;
  Table products_;
  // The mean of each one's scores, and then what rounding has left of it.
  Table score_means_;
  Table pairs_;
};

}  // namespace localdr
