#include "neighbors/searcher.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "neighbors/distance_kernels.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// Rows and queries per product: its factors and its result then stay in the second-level cache.
constexpr Index kScanRows = 256;
constexpr Index kScanQueries = 96;
// Ties can put every row on a shortlist. Past this excess, a query is searched again by itself, so
// that a whole block of such lists is never in memory.
constexpr Index kMostTies = 1024;
// Below this share of ‖q‖, a distance from the product has lost four digits and is recomputed.
constexpr double kCancellation = 0.01;
// The few operations that embed a row leave this relative error in its coordinates.
constexpr double kCoordinateError = 8 * std::numeric_limits<double>::epsilon();

}  // namespace

void Searcher::start(const MatrixView& queries, Index wanted, RowFilter filter,
                     const Table* known) {
  const Index count = queries.rows();
  wanted_ = wanted;
  filter_ = std::move(filter);
  known_ = known;
  index_.embedding().apply(queries, coordinates_, values_);
  index_.points().prepare_queries(coordinates_, factors_, squared_lengths_);
  if (wanted_ < index_.size()) {
    if (size_of(lists_) < count) lists_.resize(count);
    scan(0, count, lists_.data(), wanted + kMostTies);
  } else if (index_.keeps_points()) {
    find_products(0, count, 0, padded(index_.size()), values_);
  } else {
    values_.resize(count, padded(index_.size()));
    for (Index begin = 0; begin < values_.cols(); begin += kScanRows) {
      find_products(0, count, begin, std::min(begin + kScanRows, values_.cols()), slice_values_);
      values_.matrix().middleCols(begin, slice_values_.cols()) = slice_values_.matrix();
    }
  }
}

void Searcher::find_products(Index first, Index count, Index begin, Index end, Table& out) {
  if (known_) return out.assign(known_->matrix().block(first, begin, count, end - begin));
  const LeftFactor factors = rows_of(factors_, first, count);
  if (index_.keeps_points()) return index_.points().products(factors, begin, end - begin, out);
  slice_.clear();
  index_.embed(rows_.middleRows(begin, std::min(end, index_.size()) - begin), slice_);
  slice_.products(factors, 0, end - begin, out);
}

void Searcher::repeat(Index i) {
  if (wanted_ < index_.size()) scan(i, 1, &lists_[i], wanted_ + kMostTies);
}

void Searcher::scan(Index first_query, Index count, Shortlist* lists, Index capacity) {
  const auto admits = [this](Index query) -> std::function<bool(Index)> {
    if (!filter_) return nullptr;
    return [this, query](Index position) { return filter_(query, index_.tree().row_at(position)); };
  };
  for (Index i = 0; i < count; ++i) {
    const Index query = first_query + i;
    Shortlist& list = lists[i];
    list.start(wanted_, squared_lengths_[query], slice_.dimensions(), capacity);
    index_.tree().visit(coordinates_.data(query), list.reach(), [&](Index begin, Index end) {
      find_products(query, 1, begin, end, values_);
      list.offer(values_.data(), end - begin, begin, admits(query), order_);
      return list.gave_up() ? -1 : list.reach();
    });
  }
  const Index size = padded(index_.size());
  for (Index begin = index_.tree().size(); begin < size; begin += kScanRows) {
    const Index end = std::min(begin + kScanRows, size);
    for (Index first = 0; first < count; first += kScanQueries) {
      find_products(first_query + first, std::min(kScanQueries, count - first), begin, end,
                    values_);
      for (Index i = 0; i < values_.rows(); ++i)
        lists[first + i].offer(values_.data(i), end - begin, begin, admits(first_query + first + i),
                               order_);
    }
    if (end < size) checkpoint();
  }
}

void Searcher::neighbors(Index i, Neighborhood& out) {
  wanted_ < index_.size() ? take_shortlist(i, out) : take_all_rows(i, out);
  finish_distances(i, out);
}

void Searcher::take_shortlist(Index i, Neighborhood& out) {
  Shortlist* list = &lists_[i];
  list->prune(order_);
  if (list->gave_up()) {
    list = &long_list_;
    scan(i, 1, list, index_.size());
    list->prune(order_);
  }
  out.distances.assign(list->values(), list->values() + list->size());
  out.rows.resize(list->size());
  for (Index j = 0; j < out.size(); ++j) out.rows[j] = index_.tree().row_at(list->positions()[j]);
}

void Searcher::take_all_rows(Index i, Neighborhood& out) {
  out.rows.resize(index_.size());
  std::iota(out.rows.begin(), out.rows.end(), 0);
  out.distances.assign(values_.data(i), values_.data(i) + out.size());
  if (!filter_ && index_.tree().size() == 0) return;
  Index kept = 0;
  for (Index row = 0; row < index_.size(); ++row) {
    out.rows[kept] = row;
    out.distances[kept] = values_(i, index_.tree().position_of(row));
    kept += !filter_ || filter_(i, row) ? 1 : 0;
  }
  out.rows.resize(kept);
  out.distances.resize(kept);
}

void Searcher::finish_distances(Index i, Neighborhood& out) {
  take_root_of_sum(Row(out.distances.data(), out.size()), squared_lengths_[i]);
  const double length = std::sqrt(squared_lengths_[i]);
  out.rounding = kCoordinateError * length;
  if (index_.points().is_rough() || out.nearest_distance() >= kCancellation * length) return;
  for (Index j = 0; j < out.size(); ++j) {
    if (out.distances[j] >= kCancellation * length) continue;
    const Index position = index_.tree().position_of(out.rows[j]);
    if (index_.keeps_points()) {
      out.distances[j] =
          std::sqrt(index_.points().squared_distance(position, coordinates_.data(i)));
    } else {
      slice_.clear();
      index_.embed(rows_.middleRows(position, 1), slice_);
      out.distances[j] = std::sqrt(slice_.squared_distance(0, coordinates_.data(i)));
    }
  }
}

}  // namespace localdr
