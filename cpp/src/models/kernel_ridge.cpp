#include "models/kernel_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// The rows that one product works on: as many as stay in cache.
constexpr Index kRowsAtOnce = 48;
// A nearer point has no direction, since its squared distance is mostly rounding.
constexpr double kLeastDistance = 1e-6;

}  // namespace

// ‖a − b‖² = (−2a, ‖a‖², 1) · (b, 1, ‖b‖²)
void KernelRidge::measure(const Table& points) {
  points_ = &points;
  const Index m = points.rows();
  const Index d = points.cols();
  left_.resize(m, d + 2);
  right_.set_zero(d + 2, m + 2);
  for (Index i = 0; i < m; ++i) {
    for (Index k = 0; k < d; ++k) left_(i, k) = -2 * (right_(k, i) = points(i, k));
    left_(i, d) = right_(d + 1, i) = squared_norm(points.data(i), points.stride());
    left_(i, d + 1) = right_(d, i) = 1;
  }
  right_(d, m) = 1;

  for (Table& kernel : kernels_) kernel.resize(m, m + 2);
  // Each block of rows starts at the block of columns that holds its diagonal.
  for (Index first = 0; first < m; first += simd::kPadding) {
    const Index rows = std::min(simd::kPadding, m - first);
    const auto block = [&](Table& table) {
      return simd::Rows{&table(first, first), table.stride()};
    };
    simd::kernels().linear.multiply(
        left_.left(first), {&right_(0, first), right_.stride(), simd::kPadding}, block(kernels_[0]),
        rows, m + 2 - first, d + 2, simd::Store::kAssign);
    simd::kernels().neighbors.similarities(block(kernels_[0]), block(kernels_[1]), rows,
                                           m + 2 - first);
  }
}

double KernelRidge::fit(KernelShape shape, const RowArray& ridges, const RowArray& y) {
  shape_ = shape;
  Table& kernel = kernels_[static_cast<int>(shape)];
  const Index m = kernel.rows();
  for (Index i = 0; i < m; ++i) {
    kernel(i, i) = 1 + ridges[i];
    kernel(i, m + 1) = y[i];
  }
  upper_cholesky(kernel, factor_);  // the ridges keep it positive definite
  return factor_.matrix().col(m).dot(factor_.matrix().col(m + 1));
}

void KernelRidge::find_coefficients(Index side) {
  const Index m = factor_.rows();
  coefficients_.resize(1, m);
  for (Index i = m - 1; i >= 0; --i) {
    const double known = dot(factor_.data(i) + i + 1, coefficients_.data() + i + 1, m - i - 1);
    coefficients_(0, i) = (factor_(i, m + side) - known) / factor_(i, i);
  }
}

ConstRow KernelRidge::weights_at_origin() {
  find_coefficients(0);
  return std::as_const(coefficients_).row();
}

// Each point pulls along its own direction, by −k′(d) / d.
void KernelRidge::gradient_at_origin(double* out) {
  find_coefficients();
  const Index m = factor_.rows();
  for (Index i = 0; i < m; ++i) {
    const double square = left_(i, points_->cols());
    const double rounded = std::sqrt(square + kRounding * kRounding);
    coefficients_(0, i) *= shape_ == KernelShape::kMatern ? std::exp(-std::sqrt(square))
                                                          : std::exp(-rounded / 4) / (4 * rounded);
  }
  combine_rows(coefficients_.data(), *points_, m, out);
}

Table KernelRidge::gradients_at_points() {
  find_coefficients();
  const Index m = factor_.rows();
  const Index d = points_->cols();
  // The last column sums the pulls themselves.
  Table pulled(m, d + 1);
  pulled.matrix() << coefficients_.matrix().transpose().asDiagonal() * points_->matrix(),
      coefficients_.matrix().transpose();
  Table sums(m, d + 1);
  Table pulls;
  for (Index first = 0; first < m; first += kRowsAtOnce) {
    const Index rows = std::min(kRowsAtOnce, m - first);
    multiply(rows_of(left_, first, rows), right_, pulls);
    for (Index i = 0; i < rows; ++i) {
      // Each pair is met once, in the upper triangle.
      const Index later = m - first - i - 1;
      pulls.row(i).head(first + i + 1).setZero();
      auto pull = pulls.row(i).segment(first + i + 1, later);
      simd::kernels().neighbors.root_of_sum(pull.data(), 0, later);
      pull = kernels_[0].row(first + i).segment(first + i + 1, later) * pull /
             (4 * pull.square() + kLeastDistance * kLeastDistance);
    }
    multiply_into(columns_of(pulls, first, m - first), rows_of(pulled, first, m - first), sums,
                  first, simd::Store::kAdd);
    multiply_into(transposed(columns_of(pulls, first, m - first)), rows_of(pulled, first, rows),
                  sums, first, simd::Store::kAdd);
    checkpoint();
  }
  return Table(sums.matrix().leftCols(d) - sums.matrix().col(d).asDiagonal() * points_->matrix());
}

}  // namespace localdr
