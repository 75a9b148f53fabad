#pragma once

#include <vector>

#include "curves/geometry/polyline.hpp"

namespace localdr::curves {

/// A curve between two nodes of a tree. A node is a number that its branches share.
struct Branch {
  Polyline line;
  Index from = 0;
  Index to = 0;
  double df = 0;

  Branch reversed() const { return {line.reversed(), to, from, df}; }
  /// The same branch, turned so that it begins at `node`.
  Branch leaving(Index node) const { return from == node ? *this : reversed(); }
};

/// Weighted points that share a tree's coordinates. Unlike a cloud, they are not centered.
struct Sample {
  Table points;
  /// With a sum of 1.
  Vector weights;

  Sample() = default;
  Sample(const Table& all, const Selection& rows)
      : points(gather(all.matrix(), rows.rows)), weights(rows.weights / rows.weights.sum()) {}
};

/// Where each of some points meets a tree.
struct Places {
  std::vector<Index> branches;
  /// Along the branch. They continue beyond its ends.
  Vector arcs;
  Vector squared_distances;
  /// How much greater the squared distance from the next nearest branch is.
  Vector margins;

  /// The points that are on this branch, with their weights.
  Selection on(Index branch, const Vector& weights) const;
};

/// Polylines that are joined at forks.
struct Tree {
  std::vector<Branch> branches;

  /// The shortest tree through the points, with a branch between each two of its forks and ends.
  /// Each link adds `df_per_link` to its branch.
  static Tree spanning(const Table& points, double df_per_link);

  Index size() const { return size_of(branches); }
  double length() const;
  /// The branches that meet at a node.
  std::vector<Index> at(Index node) const;
  bool is_end(Index node) const { return at(node).size() == 1; }

  Places place(const Table& points) const;
  Places place(const Table& points, Job& job) const;

  /// Removes a branch, and makes its two nodes one. A fork that is left with two branches goes too.
  void contract(Index branch);
  /// Cuts a branch in two at this arc length, and returns the new node.
  Index split(Index branch, double arc);
  /// Bends the branches so that those of each fork meet, at the mean of their ends.
  void close_forks();
};

}  // namespace localdr::curves
