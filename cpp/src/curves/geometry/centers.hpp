#pragma once

#include <vector>

#include "curves/rows/cloud.hpp"

namespace localdr::curves {

/// k-means centers, refined step by step. Nothing is random, and they rotate with the data.
class Centers {
 public:
  /// One center, at the mean. `cloud` must outlive this.
  explicit Centers(const Cloud& cloud);

  /// Splits the clusters with the largest error until there are `count`, or none can be split.
  void grow(Index count);

  const Table& points() const { return centers_; }
  /// The weight of each cluster over the average one. A cluster may be empty.
  Vector shares() const { return masses_ * static_cast<double>(centers_.rows()); }
  /// The clusters with more than this share.
  std::vector<Index> heavier_than(double share) const;

 private:
  void split(Index most);
  void assign();

  const Cloud& cloud_;
  Table centers_;
  std::vector<Index> owners_;
  Vector masses_;
};

}  // namespace localdr::curves
