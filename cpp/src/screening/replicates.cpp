#include "screening/replicates.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "neighbors/searcher.hpp"

namespace localdr {
namespace {

// The nearest row beyond a gap is at least this many times as far as the twins.
constexpr double kLeastGap = 2.5;
// The farthest of many scans is an extreme. So a group of more than kFewScans is measured at its
// median, and needs only this much room beyond the farthest. Samples that touch have no gap around
// them, and get the same room beyond the usual group's reach.
constexpr double kRoom = 1.5;
// A gap on its own must be one that chance would rarely leave. Where two rows in three have one,
// they bear each other out.
constexpr double kChanceOfLoneGap = 1e-4;
constexpr double kChanceOfUsualGap = 0.1;
// A group that holds more than this share of the rows, and more than a row's list, is a chain.
constexpr Index kRowsPerLargestGroup = 20;
// Past this many operations, the rows are searched in a few random directions, where a tree works.
constexpr double kMostExactWork = 4e9;
constexpr Index kRandomDirections = 8;

Embedding random_directions(const Scaling& scaling) {
  Table map(kRandomDirections, scaling.cols());
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): fits are repeatable
  for (Index i = 0; i < map.rows(); ++i) {
    for (double& value : map.row(i))
      value = static_cast<double>(random()) / std::mt19937::max() - 0.5;
  }
  // Each value has a variance of 1/12, so this keeps distances as they are, on average.
  map.matrix() *= std::sqrt(12.0 / kRandomDirections);
  return Embedding::linear(scaling, std::move(map));
}

// The nearest other rows of each chosen row, in order.
std::vector<Neighborhood> nearest_others(Job& job, const NeighborIndex& index,
                                         const MatrixView& rows, const std::vector<Index>& chosen,
                                         Index count) {
  constexpr Index kQueriesAtOnce = 48;
  std::vector<Neighborhood> lists(chosen.size());
  parallel_for(job, size_of(chosen), kQueriesAtOnce, [&] {
    return [&, searcher = Searcher(index, rows)](Index begin, Index end) mutable {
      Matrix queries(end - begin, rows.cols());
      for (Index i = begin; i < end; ++i) queries.row(i - begin) = rows.row(chosen[i]);
      searcher.start(queries, count, [&](Index i, Index row) { return row != chosen[begin + i]; });
      Neighborhood found;
      for (Index i = begin; i < end; ++i) {
        searcher.neighbors(i - begin, found);
        found.weights.resize(found.rows.size());
        found.sort();
        lists[i].rows.assign(found.rows.begin(), found.rows.begin() + count);
        lists[i].distances.assign(found.distances.begin(), found.distances.begin() + count);
      }
    };
  });
  return lists;
}

}  // namespace

Index RowGroups::first(Index row) {
  while (parents_[row] != row) {
    parents_[row] = parents_[parents_[row]];
    row = parents_[row];
  }
  return row;
}

void RowGroups::join(Index a, Index b) {
  const auto [low, high] = std::minmax({first(a), first(b)});
  parents_[high] = low;
}

ReplicateFinder::ReplicateFinder(Job& job, const MatrixView& rows, Scaling scaling,
                                 const std::vector<Index>& surveyed, Index neighbors,
                                 Index most_scans)
    : rows_(rows), scaling_(std::move(scaling)), most_scans_(most_scans) {
  // So few queries do not pay for a tree.
  const NeighborIndex index(Embedding::euclidean(scaling_), rows, true);
  survey_ = nearest_others(job, index, rows, surveyed, neighbors);

  // In d dimensions, twice as many neighbours reach 2^(1/d) times as far.
  std::vector<double> growths;
  for (const Neighborhood& nearest : survey_) {
    const double half = nearest.distances[(nearest.size() - 1) / 2];
    if (half > 0) growths.push_back(std::log2(nearest.distances.back() / half));
  }
  dimension_ = 1 / std::clamp(quantile(growths, 0.5), 0.1, 1.0);

  std::vector<double> sizes;
  std::vector<double> reaches;
  for (const Neighborhood& nearest : survey_) {
    const Index count = count_twins(nearest, kChanceOfUsualGap);
    if (count == 0) continue;
    sizes.push_back(static_cast<double>(count + 1));
    reaches.push_back(nearest.distances[count - 1]);
  }
  if (3 * sizes.size() < 2 * survey_.size()) return;
  usual_scans_ = static_cast<Index>(quantile(sizes, 0.5));
  usual_reach_ = quantile(reaches, 0.5);
}

// How many of the nearest rows come before the last wide gap.
Index ReplicateFinder::count_twins(const Neighborhood& nearest, double chance) const {
  const std::vector<double>& distances = nearest.distances;
  for (Index k = std::min(most_scans_, nearest.size()) - 1; k > 0; --k) {
    const double width = distances[k < kFewScans ? k - 1 : k / 2];
    if (distances[k] > std::max(kLeastGap * width, kRoom * distances[k - 1]) &&
        distances[k] > std::pow(chance, -1 / (static_cast<double>(k) * dimension_)) * width)
      return k;
  }
  return 0;
}

std::vector<Index> ReplicateFinder::twins(const Neighborhood& nearest) const {
  Index count = count_twins(nearest, usual_scans_ > 0 ? kChanceOfUsualGap : kChanceOfLoneGap);
  if (count == 0) {
    while (count < nearest.size() && nearest.distances[count] < kRoom * usual_reach_) ++count;
  }
  return {nearest.rows.begin(), nearest.rows.begin() + count};
}

void ReplicateFinder::join(Job& job, const std::vector<Index>& order, const Relatives& relatives,
                           RowGroups& groups) const {
  const Index n = rows_.rows();
  const Index neighbors = survey_.front().size();
  const Index searches = n / std::max<Index>(usual_scans_, 1);
  const bool exact =
      rows_.cols() <= kRandomDirections ||
      static_cast<double>(searches) * static_cast<double>(rows_.size()) <= kMostExactWork;
  const NeighborIndex index(exact ? Embedding::euclidean(scaling_) : random_directions(scaling_),
                            rows_);

  // A row that another has claimed is not searched from, so there is about one search a sample.
  RowGroups joined(n);
  std::vector<bool> is_claimed(n, false);
  for (Index pass = 0; pass < neighbors; ++pass) {
    std::vector<Index> chosen;
    for (Index i = pass; i < n; i += neighbors) {
      if (!is_claimed[order[i]]) chosen.push_back(order[i]);
    }
    const std::vector<Neighborhood> lists = nearest_others(job, index, rows_, chosen, neighbors);
    for (Index i = 0; i < size_of(chosen); ++i) {
      for (const Index other : relatives(chosen[i], lists[i])) {
        joined.join(chosen[i], other);
        is_claimed[other] = true;
      }
    }
  }

  std::vector<Index> sizes(n);
  for (Index row = 0; row < n; ++row) ++sizes[joined.first(row)];
  const Index largest = std::max(n / kRowsPerLargestGroup, neighbors + 1);
  for (Index row = 0; row < n; ++row) {
    if (sizes[joined.first(row)] <= largest) groups.join(row, joined.first(row));
  }
}

}  // namespace localdr
