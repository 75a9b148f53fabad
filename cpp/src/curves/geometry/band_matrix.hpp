#pragma once

#include <vector>

#include "linalg/table.hpp"

namespace localdr::curves {

/// A symmetric matrix that is zero further than `width` from its diagonal. Eigen has no banded
/// solver, and a dense one would be cubic in the knots at every step of the search for a
/// smoothness.
class BandMatrix {
 public:
  BandMatrix(Index size, Index width)
      : size_(size), width_(width), values_(size * (width + 1), 0.0) {}

  /// For j ≤ i ≤ j + width.
  double& operator()(Index i, Index j) { return values_[i * width_ + width_ + j]; }
  double operator()(Index i, Index j) const { return values_[i * width_ + width_ + j]; }

  /// Adds to element (i, j) of the full matrix. Only the lower triangle is kept.
  void add(Index i, Index j, double value) {
    if (i >= j) (*this)(i, j) += value;
  }

  /// trace(xᵀ A x)
  double quadratic_form(const Table& x) const;
  /// trace(A B)
  double trace_of_product(const BandMatrix& other) const;

  /// Becomes the factors L D Lᵀ of a + scale · b, with 1 / D on the diagonal.
  void factor_sum(const BandMatrix& a, double scale, const BandMatrix& b);
  /// On the factors: x = A⁻¹ x.
  void solve(Table& x) const;
  /// On the factors: the elements of A⁻¹ within the band, by Takahashi's recurrence.
  void invert_band(BandMatrix& inverse) const;

 private:
  Index first_in_row(Index i) const { return i > width_ ? i - width_ : 0; }
  Index last_in_column(Index j) const { return j + width_ < size_ ? j + width_ : size_ - 1; }

  Index size_;
  Index width_;
  std::vector<double> values_;
};

}  // namespace localdr::curves
