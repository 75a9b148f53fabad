#pragma once

#include <vector>

#include "neighbors/packed_points.hpp"

namespace localdr {

/// Median splits over points that it reorders, so that each leaf is a run of whole panels.
class KdTree {
 public:
  static constexpr Index kMostDimensions = 16;
  /// Scanning this many points costs about as much as deciding not to.
  static constexpr Index kLeafSize = 64;

  /// Whether a tree is likely to beat scanning every point.
  static bool pays_off(Index size, Index dimensions);

  KdTree() = default;
  /// Reorders `points`. It covers whole panels only: up to seven last points stay where they are.
  explicit KdTree(PackedPoints& points);

  /// The points before this position are in the tree.
  Index size() const { return size_of(rows_); }
  Index row_at(Index position) const { return position < size() ? rows_[position] : position; }
  Index position_of(Index row) const { return row < size() ? positions_[row] : row; }

  /// Calls `scan(begin, end)` on every leaf that may hold a point within the squared distance that
  /// `scan` last returned, near leaves first.
  template <class Scan>
  void visit(const double* query, double reach, Scan scan) const {
    double gaps[kMostDimensions] = {};
    if (size() > 0) descend(0, 0, size(), query, gaps, 0, reach, scan);
  }

 private:
  struct Split {
    Index dimension;
    double value;
  };

  static Index middle(Index begin, Index end) { return begin + padded((end - begin) / 2); }
  void split(const PackedPoints& points, Index node, Index begin, Index end);

  // `gaps` holds the squared distance from the query to this node's cell along each dimension.
  template <class Scan>
  void descend(Index node, Index begin, Index end, const double* query, double* gaps,
               double cell_distance, double& reach, Scan& scan) const {
    if (cell_distance > reach) return;
    if (end - begin <= kLeafSize) {
      reach = scan(begin, end);
      return;
    }
    const auto [dimension, value] = splits_[node];
    const double offset = query[dimension] - value;
    const Index bounds[] = {begin, middle(begin, end), end};
    const auto enter = [&](Index side, double distance) {
      descend(2 * node + 1 + side, bounds[side], bounds[side + 1], query, gaps, distance, reach,
              scan);
    };
    const Index near_side = offset < 0 ? 0 : 1;
    enter(near_side, cell_distance);
    const double gap = gaps[dimension];
    gaps[dimension] = offset * offset;
    enter(1 - near_side, cell_distance - gap + offset * offset);
    gaps[dimension] = gap;
  }

  std::vector<Split> splits_;  // the children of node i are 2i + 1 and 2i + 2
  std::vector<Index> rows_;
  std::vector<Index> positions_;
};

}  // namespace localdr
