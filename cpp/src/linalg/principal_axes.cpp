#include "linalg/principal_axes.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/gram_schmidt.hpp"
#include "linalg/products.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace localdr {
namespace {

constexpr Index kSampledRows = 96;
// The rows' products resolve eigenvalues down to this share of the largest.
constexpr double kResolvedShare = 1e-13;

Table sample_of(const Table& rows) {
  Table sample(std::min(rows.rows(), kSampledRows), rows.cols());
  for (Index i = 0; i < sample.rows(); ++i)
    sample.row(i) = rows.row(i * rows.rows() / sample.rows());
  return sample;
}

// Appends the leading axes of a sample from which the earlier ones have been split off.
void add_axes(const Table& sample, Index count, Table& axes) {
  Table products;
  row_products(sample, products);
  count = std::min(count, sample.rows());
  SymmetricEigen eigen;
  eigen.solve(products, count);
  for (Index i = 0; i < count && eigen.value(i) > kResolvedShare * eigen.value(0); ++i) {
    axes.resize(axes.rows() + 1, axes.cols());
    combine_rows(eigen.vectors().data(i), sample, sample.rows(), axes.data(axes.rows() - 1));
    axes.row(axes.rows() - 1) /= std::sqrt(eigen.value(i));
  }
  Table transform;
  orthonormalize(axes, 0.5, transform);
}

}  // namespace

Table rough_axes(const Table& rows, Index count) {
  Table axes(0, rows.cols());
  add_axes(sample_of(rows), count, axes);
  return axes;
}

Table dominant_axes(const Table& rows, Index step, Index most, double share) {
  Table sample = sample_of(rows);
  Table axes(0, rows.cols());
  Table coordinates;
  while (axes.rows() + step <= most) {
    const double before = sample.matrix().squaredNorm();
    Table more = axes;
    add_axes(sample, step, more);
    split_off_axes(more, sample, coordinates);
    if (more.rows() == axes.rows() || !(sample.matrix().squaredNorm() < share * before)) break;
    axes = std::move(more);
  }
  return axes;
}

void split_off_axes(const Table& axes, Table& rows, Table& coordinates) {
  coordinates.resize(rows.rows(), axes.rows());
  if (axes.rows() == 0) return;
  multiply_by_transpose(rows, axes, coordinates);
  coordinates.matrix() *= -1;
  add_product(coordinates, axes, rows);
  coordinates.matrix() *= -1;
}

}  // namespace localdr
