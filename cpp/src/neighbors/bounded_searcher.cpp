#include "neighbors/bounded_searcher.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "neighbors/distance_kernels.hpp"
#include "support/job.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Each further try takes this many times the candidates.
constexpr Index kGrowth = 4;
// How often the distance of the last neighbour is brought up to date.
constexpr Index kLooksInADoubling = 8;
// Far more than the relative error of a bound, and than the tolerance of a tie.
constexpr double kBoundTolerance = 1e-6;
// Rows are fetched from memory this many turns before they are measured.
constexpr Index kLookAhead = 2;
// Beyond this many scaled units a query is scanned, which is safe from overflow.
constexpr double kFarthestBounded = 1e50;

}  // namespace

BoundedSearcher::BoundedSearcher(const NeighborIndex& index, const MatrixView& rows)
    : index_(index), rows_(rows), scanner_(index, rows) {
  if (index.bounds()) by_bounds_.emplace(*index.bounds(), rows);
}

void BoundedSearcher::start(const MatrixView& queries, Index wanted, RowFilter filter,
                            const Table* known) {
  bounded_ = by_bounds_ && wanted <= index_.size() / NeighborIndex::kRowsPerCandidate;
  if (!bounded_) return scanner_.start(queries, wanted, std::move(filter), known);

  wanted_ = wanted;
  filter_ = std::move(filter);
  queries_.assign(queries);
  if (size_of(found_) < queries.rows()) found_.resize(queries.rows());
  open_.clear();
  scanned_.clear();
  const RowArray limits = kFarthestBounded / index_.embedding().scaling().factors().row();
  for (Index i = 0; i < queries.rows(); ++i) {
    const bool safe = (queries_.row(i).abs() <= limits.min(kLargestValue)).all();
    (safe ? open_ : scanned_).push_back(i);
  }
  search_open(2 * index_.size() / NeighborIndex::kRowsPerCandidate);
  scanned_.insert(scanned_.end(), open_.begin(), open_.end());
  if (!scanned_.empty()) start_on(scanner_, scanned_, wanted);
}

void BoundedSearcher::start_on(Searcher& searcher, const std::vector<Index>& queries,
                               Index wanted) {
  gathered_.resize(size_of(queries), queries_.cols());
  for (Index k = 0; k < gathered_.rows(); ++k) gathered_.row(k) = queries_.row(queries[k]);
  RowFilter by_place;
  if (filter_) by_place = [this, &queries](Index k, Index row) { return filter_(queries[k], row); };
  searcher.start(gathered_.matrix(), wanted, std::move(by_place));
}

Index BoundedSearcher::place_of(Index i) const {
  if (!bounded_) return i;
  const auto place = std::find(scanned_.begin(), scanned_.end(), i);
  return place == scanned_.end() ? -1 : place - scanned_.begin();
}

void BoundedSearcher::repeat(Index i) {
  if (place_of(i) >= 0) return scanner_.repeat(place_of(i));
  open_.assign(1, i);
  search_open(index_.size());
}

void BoundedSearcher::neighbors(Index i, Neighborhood& out) {
  if (place_of(i) >= 0) return scanner_.neighbors(place_of(i), out);
  out = found_[i];
}

void BoundedSearcher::search_open(Index most) {
  Searcher& by_bounds = by_bounds_.value();  // NOLINT(bugprone-unchecked-optional-access)
  for (const Index i : open_) {
    found_[i].rows.clear();
    found_[i].distances.clear();
  }
  for (Index count = wanted_ + wanted_ / 2 + 1; !open_.empty();
       count = std::min(kGrowth * count, most)) {
    start_on(by_bounds, open_, count);
    Index still_open = 0;
    for (Index k = 0; k < size_of(open_); ++k) {
      by_bounds.neighbors(k, candidates_);
      if (!measure(open_[k], count)) open_[still_open++] = open_[k];
    }
    open_.resize(still_open);
    if (count >= most) break;
    checkpoint();
  }
}

bool BoundedSearcher::measure(Index i, Index count) {
  by_bound_.clear();
  for (Index j = 0; j < candidates_.size(); ++j)
    by_bound_.emplace_back(candidates_.distances[j], candidates_.rows[j]);
  std::sort(by_bound_.begin(), by_bound_.end());
  const Table& factors = index_.embedding().scaling().factors();
  const auto row_at = [&](Index j) {
    return rows_.row(by_bound_[std::min(j, candidates_.size() - 1)].second).data();
  };
  const double slack = (candidates_.rounding + PackedPoints::kLeastRough) / kBoundTolerance;

  // The shorter list of the last try is the start of this one.
  Neighborhood& out = found_[i];
  out.rounding = candidates_.rounding;
  double reach = std::numeric_limits<double>::infinity();
  for (Index j = out.size(), next_look = wanted_; j < std::min(count, candidates_.size()); ++j) {
    if (j >= next_look) {
      reach = order_.smallest(out.distances.data(), j, wanted_ - 1);
      next_look = j + j / kLooksInADoubling;
    }
    if (by_bound_[j].first > (reach + slack) * (1 + kBoundTolerance)) return true;
    const double square =
        scaled_squared_distance(row_at(j), queries_.data(i), factors, row_at(j + kLookAhead));
    out.rows.push_back(by_bound_[j].second);
    out.distances.push_back(std::min(std::sqrt(square), kFarthestBounded * kFarthestBounded));
  }
  return candidates_.size() < count || count >= index_.size();
}

}  // namespace localdr
