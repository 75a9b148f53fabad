#pragma once

#include <vector>

#include "linalg/symmetric_eigen.hpp"

namespace localdr {

/// PLS from the inner products K of uncentred rows, so that the number of columns
/// no longer matters. The caller supplies the products with K:
///
///     pls.start(...);
///     while (pls.count() < k && pls.propose()) {
///       for each output j: products.row(j) = pls.proposal(j) * K;
///       pls.accept(products, 0);
///     }
///
/// Each direction is u = Xᵀv for a combination v of the rows, so its score is K v. Inner products
/// square the condition number, so a fit says when it can no longer be trusted.
///
/// Raw spectra vary so much more along a few axes than along the rest that little would be left to
/// trust. Their coordinates on those *leading* axes are given apart, and K is that of the rest.
class GramPls {
 public:
  struct Problem {
    Index rows;
    /// Summing to 1.
    const double* weights;
    /// One row an output.
    const Table* y;
    /// The query's inner product with each row.
    const double* query_products;
    /// One row an axis, or none: the coordinates of the rows. Then those of the query.
    const Table* leading;
    const double* query_leading;
    /// The fit is untrusted once K maps a unit residual to a score shorter than this,
    double least_gain;
    /// or once a unit direction has a score shorter than this.
    double least_deviation;
  };

  void start(const Problem& problem);
  /// Finds a combination of the rows for each output. False once the fit has ended.
  bool propose();
  const double* proposal(Index output) const { return combinations_.data(count() + output); }
  /// Completes the component from the products of K with those, which are the rows of `products`
  /// from `first` on, or ends the fit.
  void accept(const Table& products, Index first);

  bool trusted() const { return trusted_; }
  Index count() const { return size_of(query_scores_) - 1; }
  bool varies(Index output) const { return varies_[output] != 0; }

  // For the first `components` components:
  double prediction(Index components, Index output) const;
  double t2(Index components) const;
  /// The combination of rows that gives the slopes, and the slopes along the leading axes.
  void slope_combination(Index components, Index output, double* out, double* leading_out);
  /// The combination of rows that gives the query as the components reconstruct it.
  void query_combination(Index components, double* out) const;

 private:
  Index outputs() const { return residuals_.rows(); }
  const double* blend_proposals(const Table& products, Index first);
  void regress_on(const double* score, double query_score);
  void remove_scores(double* vector, Index accepted);

  Problem problem_{};
  // Orthonormal rows: √w, which stands for the mean, and then √w times each score.
  Table scores_;
  std::vector<double> query_scores_;
  // The outputs' slopes on the mean, then on the first score, and so on.
  std::vector<double> slopes_;
  // Each direction: as a combination of the rows, and along the leading axes.
  Table combinations_;
  Table leading_parts_;
  // How each new score was made from K v and the earlier ones, as the rows of a lower triangle.
  std::vector<double> recipe_;
  Table residuals_;
  std::vector<char> varies_;
  std::vector<double> overlaps_;
  Table proposed_parts_;
  Table blended_;
  Table covariances_;
  SymmetricEigen eigen_;
  double y_length_ = 0;
  double residual_length_ = 0;
  double cleaned_length_ = 0;
  bool ended_ = false;
  bool trusted_ = true;
};

}  // namespace localdr
