#pragma once

#include <optional>

#include "curves/tree/tree.hpp"

namespace localdr::curves {

/// A tree through a sample of data that forks.
class Forks {
 public:
  /// Grows trees along `axes` on half of a sample, and prunes and compares them on the other half.
  /// Gives nothing if the best has no fork. A tree that needs more axes may get them.
  static std::optional<Forks> find(const Cloud& cloud, const Table& axes, Job& job);

  /// Whether a finer tree forks too, and the branches lead away from each other. If not, the
  /// tree may have joined two stretches of one curve.
  bool are_plain() const { return are_plain_; }
  /// Whether the tree describes the rows better than this curve through them.
  bool beat(const Polyline& curve) const;

  /// The tree lies in the coordinates along the axes.
  const Table& axes() const { return axes_; }
  const Tree& tree() const { return tree_; }

 private:
  static std::optional<Forks> find_along(const Cloud& cloud, const Table& axes, Job& job);

  Table axes_;
  Tree tree_;
  Sample sample_;
  bool are_plain_ = false;
};

}  // namespace localdr::curves
