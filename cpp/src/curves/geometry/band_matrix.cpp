#include "curves/geometry/band_matrix.hpp"

#include <algorithm>

namespace localdr::curves {

double BandMatrix::quadratic_form(const Table& x) const {
  const auto product = simd::kernels().linear.dot;
  double total = 0;
  for (Index i = 0; i < size_; ++i) {
    for (Index j = first_in_row(i); j <= i; ++j) {
      total += (i == j ? 1 : 2) * (*this)(i, j) * product(x.data(i), x.data(j), x.stride());
    }
  }
  return total;
}

double BandMatrix::trace_of_product(const BandMatrix& other) const {
  double diagonal = 0;
  for (Index i = 0; i < size_; ++i) diagonal += (*this)(i, i) * other(i, i);
  return 2 * dot(values_.data(), other.values_.data(), size_ * (width_ + 1)) - diagonal;
}

void BandMatrix::factor_sum(const BandMatrix& a, double scale, const BandMatrix& b) {
  // A pivot below this share of its diagonal element is rounding.
  constexpr double kSmallestPivot = 1e-15;
  for (std::size_t k = 0; k < values_.size(); ++k) values_[k] = a.values_[k] + scale * b.values_[k];
  BandMatrix& l = *this;
  for (Index i = 0; i < size_; ++i) {
    const Index first = first_in_row(i);
    for (Index j = first + 1; j < i; ++j) {
      for (Index k = first; k < j; ++k) l(i, j) -= l(i, k) * l(j, k);
    }
    double pivot = l(i, i);
    for (Index j = first; j < i; ++j) {
      const double unscaled = l(i, j);
      l(i, j) = unscaled * l(j, j);
      pivot -= unscaled * l(i, j);
    }
    l(i, i) = 1 / std::max(pivot, kSmallestPivot * l(i, i));
  }
}

void BandMatrix::solve(Table& x) const {
  const BandMatrix& l = *this;
  const auto add_row = simd::kernels().linear.axpy;
  for (Index i = 0; i < size_; ++i) {
    for (Index j = first_in_row(i); j < i; ++j) add_row(-l(i, j), x.data(j), x.data(i), x.stride());
  }
  for (Index j = size_ - 1; j >= 0; --j) {
    x.row(j) *= l(j, j);
    for (Index i = last_in_column(j); i > j; --i) {
      add_row(-l(i, j), x.data(i), x.data(j), x.stride());
    }
  }
}

void BandMatrix::invert_band(BandMatrix& inverse) const {
  const BandMatrix& l = *this;
  for (Index j = size_ - 1; j >= 0; --j) {
    const Index last = last_in_column(j);
    for (Index i = last; i >= j; --i) {
      double value = i == j ? l(j, j) : 0;
      for (Index k = j + 1; k <= last; ++k) {
        value -= l(k, j) * inverse(std::max(i, k), std::min(i, k));
      }
      inverse(i, j) = value;
    }
  }
}

}  // namespace localdr::curves
