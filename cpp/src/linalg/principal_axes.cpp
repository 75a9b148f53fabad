#include "linalg/principal_axes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/gram_schmidt.hpp"
#include "linalg/lanczos.hpp"
#include "linalg/products.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace localdr {
namespace {

constexpr Index kSampledRows = 96;
// A matrix is decomposed directly up to this size, or up to this many rows for each vector wanted.
constexpr Index kLargestDirect = 200;
constexpr Index kDirectRowsPerVector = 4;

Table sample_of(const Table& rows, Index most) {
  Table sample(std::min(rows.rows(), most), rows.cols());
  for (Index i = 0; i < sample.rows(); ++i)
    sample.row(i) = rows.row(i * rows.rows() / sample.rows());
  return sample;
}

// Of the products between the rows if the table is wide, and else of those between the columns.
// Both have the same eigenvalues, and the smaller is quicker to decompose.
Eigenpairs eigenpairs_of_products(const Table& rows, bool wide, Index count) {
  const Index size = wide ? rows.rows() : rows.cols();
  if (!pays_to_form(size * size, 2 * size, count)) {
    Table between(1, rows.cols());
    const Operator there_and_back = [&](const double* in, double* out) {
      if (!wide) return scatter_product(rows, in, out);
      combine_rows(in, rows, rows.rows(), between.data());
      dot_rows(rows, rows.rows(), between.data(), out);
    };
    return leading_eigenpairs(there_and_back, size, count);
  }
  Table products;
  wide ? row_products(rows, products) : column_products(rows, products);
  if (size > std::max(kLargestDirect, kDirectRowsPerVector * count)) {
    return leading_eigenpairs(
        [&](const double* in, double* out) { multiply_symmetric(products, in, out); }, size, count);
  }
  SymmetricEigen eigen;
  eigen.solve(products, count);
  Eigenpairs pairs{RowArray(count), eigen.vectors()};
  for (Index k = 0; k < count; ++k) pairs.values[k] = eigen.value(k);
  return pairs;
}

// Directions that come from the products of rows are not quite orthogonal where they are weak.
void make_orthonormal(Table& directions) {
  Table transform;
  orthonormalize(directions, 0.5, transform);
}

}  // namespace

Axes principal_axes(const Table& rows, Index count) {
  count = std::min({count, rows.rows(), rows.cols()});
  if (count == 0) return {Table(0, rows.cols()), Vector()};
  const bool wide = rows.cols() > rows.rows();
  const Eigenpairs pairs = eigenpairs_of_products(rows, wide, count);
  const Index rank = (pairs.values > kRankTolerance * std::abs(pairs.values[0])).count();
  Table directions = pairs.vectors;
  directions.resize(rank, directions.cols());
  if (wide) {
    multiply(rows_of(pairs.vectors, 0, rank), rows, directions);
    for (Index k = 0; k < rank; ++k) directions.row(k) /= std::sqrt(pairs.values[k]);
    make_orthonormal(directions);
  }
  Vector variances = pairs.values.head(directions.rows()).transpose();
  return {std::move(directions), std::move(variances)};
}

Table rough_axes(const Table& rows, Index count) {
  return principal_axes(sample_of(rows, kSampledRows), count).directions;
}

Table dominant_axes(const Table& rows) {
  // They are taken a few at a time, while they leave less than this share of the variance.
  constexpr Index kAxesAtOnce = 8;
  constexpr Index kMostAxes = 24;
  constexpr double kDwarfedShare = 3e-4;
  Table sample = sample_of(rows, 2 * kMostAxes);
  Table axes(0, rows.cols());
  Table coordinates;
  while (axes.rows() + kAxesAtOnce <= std::min(kMostAxes, rows.cols() / 2)) {
    const double before = sample.matrix().squaredNorm();
    const Table next = principal_axes(sample, kAxesAtOnce).directions;
    Table more = axes;
    more.resize(axes.rows() + next.rows(), axes.cols());
    more.matrix().bottomRows(next.rows()) = next.matrix();
    make_orthonormal(more);
    split_off_axes(more, sample, coordinates);
    if (more.rows() == axes.rows() || !(sample.matrix().squaredNorm() < kDwarfedShare * before))
      break;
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
