#include "models/kernel_ridge.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// The rows that one product works on at each level of the factorisation: as many as stay in cache,
// as fit in registers, and one.
constexpr Index kRowsAtOnce[] = {48, 6, 1};
// A nearer point has no direction, since its squared distance is mostly rounding.
constexpr double kLeastDistance = 1e-6;

// Work on a row of an upper triangle starts at the block of columns that holds its diagonal.
Index first_column(Index row) { return row / simd::kPadding * simd::kPadding; }

// `rows` rows of `out` from `first` on, right of the diagonal: (a's rows) times b.
void multiply_upper_rows(simd::Strided a, const Table& b, Index first_of_b, Index depth, Table& out,
                         Index first, Index rows, simd::Store store) {
  const Index column = first_column(first);
  simd::kernels().linear.multiply(a, {b.data(first_of_b) + column, b.stride(), simd::kPadding},
                                  {out.data(first) + column, out.stride()}, rows,
                                  out.cols() - column, depth, store);
}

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
  for (Index first = 0; first < m; first += kRowsAtOnce[1]) {
    const Index rows = std::min(kRowsAtOnce[1], m - first);
    multiply_upper_rows(left_.left(first), right_, 0, d + 2, kernels_[0], first, rows,
                        simd::Store::kAssign);
    for (Index i = first; i < first + rows; ++i) {
      kernels_[0](i, i) = 0;
      const Index column = first_column(i);
      simd::kernels().neighbors.similarities(kernels_[0].data(i) + column,
                                             kernels_[1].data(i) + column, m + 2 - column);
    }
  }
}

// Cholesky's method, written here because a query takes several such factors: it must not allocate,
// and as products of blocks it is several times as fast as Eigen's baseline build. The rows hold −K
// until their turn, so that every update is a sum.
void KernelRidge::eliminate(Index first, Index end, const Index* step) {
  for (Index row = first; row < end; row += *step) {
    const Index rows = std::min(*step, end - row);
    if (row > first) {
      multiply_upper_rows({factor_.data(first) + row, 1, factor_.stride()}, factor_, first,
                          row - first, factor_, row, rows, simd::Store::kAdd);
    }
    if (*step > 1) {
      eliminate(row, row + rows, step + 1);
      continue;
    }
    const Index column = first_column(row);
    std::fill(factor_.data(row) + column, factor_.data(row) + row, 0.0);
    factor_.row(row).tail(factor_.cols() - row) *= -1 / std::sqrt(-factor_(row, row));
  }
}

double KernelRidge::fit(KernelShape shape, const RowArray& ridges, const RowArray& y) {
  shape_ = shape;
  const Table& kernel = kernels_[static_cast<int>(shape)];
  const Index m = kernel.rows();
  factor_.resize(m, m + 2);
  for (Index i = 0; i < m; ++i) {
    // Updates also pass over the columns just left of the diagonal, which must stay ordinary
    // numbers.
    const Index start = first_column(i - i % kRowsAtOnce[1]);
    std::fill(factor_.data(i) + start, factor_.data(i) + i, 0.0);
    factor_.row(i).segment(i, m + 1 - i) = -kernel.row(i).segment(i, m + 1 - i);
    factor_(i, i) -= ridges[i];
    factor_(i, m + 1) = -y[i];
  }
  eliminate(0, m, m > 4 * kRowsAtOnce[0] ? kRowsAtOnce : kRowsAtOnce + 1);
  return factor_.matrix().col(m).dot(factor_.matrix().col(m + 1));
}

void KernelRidge::find_coefficients() {
  const Index m = factor_.rows();
  coefficients_.resize(1, m);
  for (Index i = m - 1; i >= 0; --i) {
    const double known = dot(factor_.data(i) + i + 1, coefficients_.data() + i + 1, m - i - 1);
    coefficients_(0, i) = (factor_(i, m + 1) - known) / factor_(i, i);
  }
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
  for (Index first = 0; first < m; first += kRowsAtOnce[0]) {
    const Index rows = std::min(kRowsAtOnce[0], m - first);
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
