#include "regression/stack/trust.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/principal_axes.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

constexpr double kTrustedReach = 3;
// More columns than this, or than a third of the rows, get only their leading axes.
constexpr Index kMostColumnsInFull = 128;
constexpr Index kLeadingAxes = 32;
constexpr Index kRowsPerAxis = 3;
constexpr Index kRowsForAxes = 1000;
// No fit has a slope along a direction with a smaller share of the variance.
constexpr double kRoundingShare = 1e-12;

// (limit / size)², up to 1.
template <class Sizes>
RowArray believed(const Sizes& sizes, const RowArray& limits) {
  return (sizes > limits && limits > 0).select((limits / sizes).square(), 1.0);
}

}  // namespace

Trust::Trust(const TrainingSet& set) {
  const std::vector<Index> present = set.targets.present_rows();
  const Index n = std::min(size_of(present), kRowsForAxes);
  const Index p = set.inputs();
  Table x(n, p);
  Table y(set.outputs(), n);
  for (Index i = 0; i < n; ++i) {
    const Index row = present[i * size_of(present) / n];
    set.x_scaling.apply(set.x.row(row), x.data(i));
    for (Index j = 0; j < y.rows(); ++j) y(j, i) = set.targets.offset(row, present[0], j);
  }
  mean_ = x.matrix().colwise().mean();
  x.matrix().rowwise() -= mean_.matrix();
  for (Index j = 0; j < y.rows(); ++j) y.row(j) -= y.row(j).mean();

  const bool in_full = p <= std::min(kMostColumnsInFull, n / kRowsPerAxis);
  const auto [axes, squares] =
      principal_axes(x, in_full ? p : std::clamp<Index>(n / kRowsPerAxis, 1, kLeadingAxes));
  axes_ = axes;
  const Index k = axes_.rows();
  const RowArray column_squares = x.matrix().colwise().squaredNorm();
  const double least = kRoundingShare * column_squares.sum();
  const double rest = column_squares.sum() - squares.sum();

  // How much of each output lies along each column and each axis, and how much along no axis.
  Table by_column;
  Table by_axis;
  multiply(y, x, by_column);
  multiply_by_transpose(by_column, axes_, by_axis);
  RowArray of_axes = RowArray::Ones(k + 1);
  RowArray of_columns = RowArray::Ones(p);
  for (Index j = 0; j < y.rows(); ++j) {
    const RowArray explained = by_axis.row(j).square() / squares.transpose().array();
    const double total = y.row(j).square().sum();
    const double error = std::max(total - explained.sum(), kRoundingShare * total);
    if (!(error > 0)) continue;
    of_axes.head(k) = of_axes.head(k).max(explained / error);
    of_columns =
        (column_squares > 0)
            .select(of_columns.max(by_column.row(j).square() / column_squares / error), 1.0);
  }
  if (rest <= least) of_axes[k] = 0;

  // The diagonal of the inverse covariance shows how much of a column the others leave.
  RowArray precisions = RowArray::Zero(p);
  RowArray off_axes = RowArray::Ones(p);
  for (Index a = 0; a < k; ++a) {
    precisions += axes_.row(a).square() / squares[a];
    off_axes -= axes_.row(a).square();
  }
  if (k < p) precisions += off_axes.max(0.0) * static_cast<double>(p - k) / std::max(rest, least);
  const auto stands_alone = column_squares > 0 && precisions * column_squares < 2;

  along_axes_ = {kTrustedReach * of_axes.sqrt(), RowArray::Zero(k + 1)};
  along_columns_ = {stands_alone.select(kTrustedReach * of_columns.sqrt(), 0.0), RowArray::Zero(p)};
  follow(set, 0);
}

Trust::Trust(const Record& record, const TrainingSet& set)
    : mean_(record.matrix("mean", 1, set.inputs())),
      axes_(record.table("axes", Record::kAny, set.inputs())) {
  const Matrix& of_axes = record.matrix("along_axes", 2, axes_.rows() + 1);
  const Matrix& of_columns = record.matrix("along_columns", 2, set.inputs());
  along_axes_ = {of_axes.row(0), of_axes.row(1)};
  along_columns_ = {of_columns.row(0), of_columns.row(1)};
  constexpr double kLargestOffset = 1e100;
  require_intact(
      mean_.abs().maxCoeff() <= kLargestOffset && (axes_.matrix().array().abs() <= 2).all(),
      "the directions that it trusts are out of range");
}

Record Trust::record() const {
  Record record;
  for (const auto& [name, along] :
       {std::pair("along_axes", &along_axes_), std::pair("along_columns", &along_columns_)}) {
    Matrix both(2, along->limits.size());
    both << along->multiples.matrix(), along->limits.matrix();
    record.set(name, both);
  }
  return record.set("mean", mean_).set("axes", axes_);
}

template <class Visit>
void Trust::for_each_block(const Scaling& scaling, const MatrixView& rows, Visit visit) const {
  constexpr Index kRowsAtOnce = 24;
  Table offsets;
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    scaling.apply(rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first)), offsets);
    for (Index i = 0; i < offsets.rows(); ++i)
      axpy(-1, mean_.data(), offsets.data(i), mean_.size());
    visit(first, offsets);
    checkpoint();
  }
}

void Trust::measure(Table& offsets, Table& sizes) const {
  const Index k = axes_.rows();
  sizes.resize(offsets.rows(), k + 1);
  for (Index i = 0; i < offsets.rows(); ++i) {
    dot_rows(axes_, k, offsets.data(i), sizes.data(i));
    const double rest =
        squared_norm(offsets.data(i), offsets.cols()) - squared_norm(sizes.data(i), k);
    sizes(i, k) = std::sqrt(std::max(rest, 0.0));
    sizes.row(i) = sizes.row(i).abs();
  }
}

void Trust::follow(const TrainingSet& set, Index first) {
  Table sizes;
  const auto widen = [](Limits& along, const auto& size) {
    along.limits = along.limits.max(along.multiples * size).min(std::numeric_limits<double>::max());
  };
  for_each_block(set.x_scaling, set.x.matrix(first), [&](Index start, Table& offsets) {
    measure(offsets, sizes);
    for (Index i = 0; i < offsets.rows(); ++i) {
      if (!set.targets.present(first + start + i)) continue;
      widen(along_axes_, sizes.row(i));
      widen(along_columns_, offsets.row(i).abs());
    }
  });
}

Matrix Trust::column_shares(const Scaling& scaling, const MatrixView& queries) const {
  Matrix shares;
  const RowArray& limits = along_columns_.limits;
  if (limits.maxCoeff() <= 0) return shares;
  for_each_block(scaling, queries, [&](Index first, const Table& offsets) {
    for (Index i = 0; i < offsets.rows(); ++i) {
      if (!(offsets.row(i).abs() > limits && limits > 0).any()) continue;
      if (shares.size() == 0) shares.setOnes(queries.rows(), queries.cols());
      shares.row(first + i) = believed(offsets.row(i).abs(), limits);
    }
  });
  return shares;
}

Matrix Trust::pulled_in(const Scaling& scaling, const MatrixView& queries,
                        const Matrix& shares) const {
  const RowArray center = scaling.origin().row() + mean_ * scaling.units();
  const auto pulled = shares.array() * queries.array() + (1 - shares.array()).rowwise() * center;
  return (shares.array() < 1).select(pulled, queries);
}

Vector Trust::shares(const Scaling& scaling, const MatrixView& queries) const {
  Vector result(queries.rows());
  Table sizes;
  for_each_block(scaling, queries, [&](Index first, Table& offsets) {
    measure(offsets, sizes);
    for (Index i = 0; i < sizes.rows(); ++i)
      result[first + i] = believed(sizes.row(i), along_axes_.limits).minCoeff();
  });
  return result;
}

}  // namespace localdr
