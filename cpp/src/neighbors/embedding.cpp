#include "neighbors/embedding.hpp"

#include <cmath>
#include <utility>

#include "linalg/decompositions.hpp"
#include "linalg/principal_axes.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// With D scaled to a unit diagonal, asymmetry or a negative eigenvalue up to this share is put
// down to how D was computed, perhaps in single precision or by inverting a covariance.
constexpr double kMatrixTolerance = 1e-6;
// Eigenvalues below this share of the largest are rounding.
constexpr double kNullEigenvalue = 1e-15;

// The rows of a square root of D. Scaling to a unit diagonal first keeps columns in small units.
Table square_root(const MatrixView& matrix) {
  const Index p = matrix.rows();
  require(matrix.diagonal().minCoeff() >= 0,
          "metric must be positive semi-definite, but its diagonal has a negative entry");
  const RowArray roots = matrix.diagonal().transpose().array().sqrt();
  Table balanced(p, p);
  for (Index i = 0; i < p; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const double size = roots[i] * roots[j];
      require(std::abs(matrix(i, j) - matrix(j, i)) <= kMatrixTolerance * size,
              "metric must be symmetric, but entries (", i, ", ", j, ") and (", j, ", ", i,
              ") differ");
      require(std::abs(matrix(i, j)) <= (1 + kMatrixTolerance) * size,
              "metric must be positive semi-definite, but entry (", i, ", ", j,
              ") is too large for its diagonal");
      if (size > 0)
        balanced(i, j) = balanced(j, i) = (matrix(i, j) / size + matrix(j, i) / size) / 2;
    }
  }
  const auto [values, vectors] = leading_eigenpairs(balanced, p);
  require(values[p - 1] >= -kMatrixTolerance * values[0],
          "metric must be positive semi-definite, but it has a negative eigenvalue");
  Index rank = 0;
  while (rank < p && values[rank] > kNullEigenvalue * values[0]) ++rank;
  Table root(rank, p);
  for (Index i = 0; i < rank; ++i) root.row(i) = std::sqrt(values[i]) * vectors.row(i) * roots;
  return root;
}

}  // namespace

Embedding::Embedding(Kind kind, Scaling scaling) : kind_(kind), scaling_(std::move(scaling)) {
  if (kind == Kind::kEuclidean) unit_ = scaling_.common_unit();
  if (kind != Kind::kCorrelation) return;
  varying_ = scaling_.spreads().sign();
  center_.resize(dimensions());
  normalize_row(scaling_.origin().data(), Row(center_.data(), dimensions()));
}

Embedding Embedding::euclidean(const Scaling& scaling) { return {Kind::kEuclidean, scaling}; }

Embedding Embedding::correlation(const Scaling& scaling) { return {Kind::kCorrelation, scaling}; }

Embedding Embedding::linear(const Scaling& scaling, Table map, double unit) {
  Embedding embedding(Kind::kLinear, scaling);
  if (map.rows() == 0) map.set_zero(1, scaling.cols());
  const double largest = map.matrix().cwiseAbs().maxCoeff();
  if (largest > 0) {
    map.matrix() /= largest;
    embedding.unit_ = unit * largest;
  }
  require(std::isnormal(embedding.unit_), "metric gives distances beyond the range of a double");
  embedding.map_ = std::move(map);
  return embedding;
}

Embedding Embedding::quadratic_form(const Scaling& scaling, const MatrixView& matrix) {
  const Index p = scaling.cols();
  require(matrix.rows() == p && matrix.cols() == p, "metric must be a ", p, " by ", p,
          " matrix to match X, got ", matrix.rows(), " by ", matrix.cols());
  Table map = square_root(matrix);
  const double widest = std::max(scaling.units().maxCoeff(), 1 / kLargestValue);
  for (Index i = 0; i < map.rows(); ++i) map.row(i) *= scaling.units() / widest;
  return linear(scaling, std::move(map), widest);
}

Embedding Embedding::lower_bound(const Scaling& scaling, Table axes) {
  Embedding embedding(Kind::kLowerBound, scaling);
  embedding.map_ = std::move(axes);
  return embedding;
}

Embedding::Embedding(const Record& record, const Scaling& scaling)
    : Embedding(record.choice("kind", Kind::kLinear), scaling) {
  if (kind_ != Kind::kLinear) return;
  unit_ = record.number("unit");
  map_ = record.table("map", Record::kAny, scaling.cols());
  require_intact(unit_ > 0 && map_.rows() > 0 && map_.rows() <= scaling.cols() &&
                     map_.matrix().cwiseAbs().maxCoeff() <= 1,
                 "its metric is out of range");
}

Record Embedding::record() const {
  Record record;
  record.set("kind", kind_);
  if (kind_ == Kind::kLinear) record.set("unit", unit_).set("map", map_);
  return record;
}

Index Embedding::dimensions() const {
  if (kind_ == Kind::kLinear) return map_.rows();
  if (kind_ == Kind::kLowerBound) return map_.rows() + 1;
  return kind_ == Kind::kCorrelation ? scaling_.cols() + 1 : scaling_.cols();
}

void Embedding::apply(const MatrixView& rows, Table& coordinates, Table& workspace) const {
  switch (kind_) {
    case Kind::kEuclidean:
      return scaling_.apply(rows, coordinates);
    case Kind::kLinear:
      scaling_.apply(rows, workspace);
      return multiply_by_transpose(workspace, map_, coordinates);
    case Kind::kLowerBound: {
      scaling_.apply(rows, workspace);
      Table scores;
      split_off_axes(map_, workspace, scores);
      coordinates.resize(rows.rows(), dimensions());
      for (Index i = 0; i < rows.rows(); ++i)
        coordinates(i, map_.rows()) =
            std::sqrt(squared_norm(workspace.data(i), workspace.stride()));
      coordinates.matrix().leftCols(map_.rows()) = scores.matrix();
      return;
    }
    case Kind::kCorrelation:
      coordinates.resize(rows.rows(), dimensions());
      for (Index i = 0; i < rows.rows(); ++i) {
        normalize_row(rows.row(i).data(), coordinates.row(i));
        coordinates.row(i) -= center_;
      }
  }
}

// A flat row has no correlation with any other. The last coordinate gives it a direction of its
// own.
void Embedding::normalize_row(const double* row, Row out) const {
  const Index p = scaling_.cols();
  Row values(out.data(), p);
  Index first_varying = 0;
  const double any_varying = varying_.maxCoeff(&first_varying);
  values = (ConstRow(row, p) / 2 - row[first_varying] / 2) * varying_;
  const double largest = values.abs().maxCoeff();
  out[p] = any_varying > 0 && largest > 0 ? 0 : 1;
  if (out[p] == 1) return;
  values /= largest;
  values -= values.sum() / varying_.sum() * varying_;
  values /= std::sqrt(squared_norm(values.data(), p));
}

}  // namespace localdr
