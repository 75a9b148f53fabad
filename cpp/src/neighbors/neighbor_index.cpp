#include "neighbors/neighbor_index.hpp"

#include <algorithm>
#include <utility>

#include "linalg/principal_axes.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// A copy of this many values, 32 MB, is always kept.
constexpr Index kFewValues = 4'000'000;
// Scanning fewer rows, or narrower ones, is a small part of a local fit.
constexpr Index kFewestBoundedRows = 4096;
constexpr Index kFewestBoundedColumns = 32;
constexpr Index kBoundAxes = 8;
// Bounds are tried out on a sample, for as many neighbours as there are by default.
constexpr Index kTrialRows = 1024;
constexpr Index kTrialQueries = 15;
constexpr Index kTrialNeighbors = 100;

Vector squares_from(const Table& points, Index i) {
  Vector squares(points.rows());
  for (Index j = 0; j < points.rows(); ++j)
    squares[j] = (points.row(j) - points.row(i)).square().sum();
  return squares;
}

// `bounds_from(i)` gives the squared bounds from the i-th of the sampled points to each.
template <class Bounds>
bool leave_few_candidates(const Table& sample, Index rows, Bounds bounds_from) {
  const Index rank = kTrialNeighbors * kTrialRows / rows + 1;
  OrderStatistics order;
  std::vector<double> candidates;
  for (Index i = 0; i < kTrialRows; i += kTrialRows / kTrialQueries) {
    const double reach = order.smallest(squares_from(sample, i).data(), kTrialRows, rank);
    candidates.push_back(static_cast<double>((bounds_from(i).array() <= reach).count()));
  }
  return quantile(candidates, 0.5) * NeighborIndex::kRowsPerCandidate <= kTrialRows;
}

}  // namespace

NeighborIndex::NeighborIndex(Embedding embedding, const MatrixView& rows, bool for_all_rows)
    : embedding_(std::move(embedding)), points_(embedding_.dimensions()), size_(rows.rows()) {
  if (embedding_.is_euclidean() && !for_all_rows) find_bounds(rows);
  keeps_points_ = size_ * points_.dimensions() <= kFewValues || !(for_all_rows || bounds());
  if (keeps_points_) store_points(rows, !for_all_rows);
}

NeighborIndex::NeighborIndex(Embedding embedding, PackedPoints points, const MatrixView& rows)
    : embedding_(std::move(embedding)), points_(std::move(points)), size_(rows.rows()) {
  store_points(rows, !points_.is_rough());
}

void NeighborIndex::store_points(const MatrixView& rows, bool may_use_tree) {
  points_.reserve(size_);
  embed(rows, points_);
  if (may_use_tree && KdTree::pays_off(size_, points_.dimensions())) tree_ = KdTree(points_);
}

void NeighborIndex::find_bounds(const MatrixView& rows) {
  if (rows.rows() < kFewestBoundedRows || rows.cols() < kFewestBoundedColumns) return;
  Matrix sample(kTrialRows, rows.cols());
  for (Index i = 0; i < kTrialRows; ++i) sample.row(i) = rows.row(i * rows.rows() / kTrialRows);
  Table exact;
  embedding_.scaling().apply(sample, exact);

  const Embedding on_axes =
      Embedding::lower_bound(embedding_.scaling(), rough_axes(exact, kBoundAxes));
  Table scores;
  Table workspace;
  on_axes.apply(sample, scores, workspace);
  const Vector margins =
      2 * PackedPoints::rough_margin(rows.cols()) * exact.matrix().rowwise().squaredNorm();
  const auto in_single = [&](Index i) -> Vector {
    return (squares_from(exact, i) - margins).array() - margins[i];
  };
  if (leave_few_candidates(exact, size_, [&](Index i) { return squares_from(scores, i); })) {
    bounds_.push_back({on_axes, PackedPoints(on_axes.dimensions()), rows});
  } else if (leave_few_candidates(exact, size_, in_single)) {
    bounds_.push_back({embedding_, PackedPoints(rows.cols(), true), rows});
  }
}

void NeighborIndex::append(const MatrixView& rows) {
  if (keeps_points_) embed(rows, points_);
  for (NeighborIndex& bounds : bounds_) bounds.append(rows);
  size_ += rows.rows();
}

void NeighborIndex::embed(const MatrixView& rows, PackedPoints& out) const {
  constexpr Index kRowsAtOnce = 48;
  Table coordinates;
  Table workspace;
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    embedding_.apply(rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first)),
                     coordinates, workspace);
    for (Index i = 0; i < coordinates.rows(); ++i) out.append(coordinates.data(i));
    checkpoint();
  }
}

}  // namespace localdr
