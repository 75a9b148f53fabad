#pragma once

#include <vector>

#include "curves/cloud.hpp"

namespace localdr::curves {

/// k-means centers, refined step by step. It draws nothing at random, and turns with the data.
class Centers {
 public:
  /// One center, at the mean. `cloud` must outlive this.
  explicit Centers(const Cloud& cloud);

  /// Splits the clusters with the largest error until there are `count`, or none can be split.
  void grow(Index count);

  /// The centers of the clusters that have more than this share of the average weight.
  Table heavier_than(double share) const;

 private:
  void split(Index most);
  void assign();
  void average();

  const Cloud& cloud_;
  Table centers_;
  std::vector<Index> owners_;
  std::vector<double> masses_;
};

}  // namespace localdr::curves
