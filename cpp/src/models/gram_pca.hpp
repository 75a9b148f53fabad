#pragma once

#include <vector>

#include "linalg/lanczos.hpp"
#include "models/gram_pls.hpp"

namespace localdr {

/// PCR and joint PCA from the inner products of the rows, with the inputs and results of `GramPls`.
/// Lanczos' method finds the few leading scores, whatever the number of columns.
///
/// Joint PCA is PCR with the one output among the columns. A query lacks that column, and takes the
/// value that the regression then gives back.
class GramPca {
 public:
  /// `gram` is K, as its lower triangle of blocks. `y_unit` is 0 for PCR, and for joint PCA one
  /// unit of y in units of x.
  void fit(const GramPls::Problem& problem, const Table& gram, Index components, double y_unit);

  bool trusted() const { return trusted_; }
  Index count() const { return lanczos_.values().cols(); }
  bool varies(Index output) const { return (y_.row(output) != 0).any(); }

  double prediction(Index components, Index output) const {
    return y_means_[output] + offset(components, output);
  }
  double t2(Index components) const;
  void slope_combination(Index components, Index output, double* out, double* leading_out);
  void query_combination(Index components, double* out);

 private:
  bool has_three_equal_weights();
  void center(double* scores) const;
  void multiply_by_inputs(const double* combination, double* out);
  void regress();
  double variance(Index k) const { return lanczos_.values()(0, k); }
  double offset(Index components, Index output) const;
  /// How a query's k-th score grows with its output.
  double y_gain(Index k) const { return y_unit_ * y_unit_ * slopes_(0, k) / variance(k); }

  GramPls::Problem problem_{};
  const Table* gram_ = nullptr;
  double y_unit_ = 0;
  Lanczos lanczos_;
  bool trusted_ = false;
  Table roots_;
  // The outputs about their means, times √w.
  Table y_;
  std::vector<double> y_means_;
  // One column a component, for scores of unit variance: each output's slope, and the score of the
  // query with its output at the mean.
  Table slopes_;
  Table query_scores_;
  // For each count from 0: the share of the output's axis that lies outside the components, and
  // the variance that they leave of the output.
  std::vector<double> outside_;
  std::vector<double> unexplained_;
  Table workspace_;
  Table parts_;
  Table factors_;
};

}  // namespace localdr
