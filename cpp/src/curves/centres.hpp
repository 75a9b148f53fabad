#pragma once

#include <vector>

#include "curves/cloud.hpp"

namespace localdr::curves {

/// k-means centres, refined step by step. It draws nothing at random, and turns with the data.
class Centres {
 public:
  /// One centre, at the mean. `cloud` must outlive this.
  explicit Centres(const Cloud& cloud);

  /// Splits the clusters with the largest error until there are `count`, or none can be split.
  void grow(Index count);

  /// The centres, without those of a few stray points.
  Table populated() const;

 private:
  void split(Index most);
  void assign();
  void average();

  const Cloud& cloud_;
  Table centres_;
  std::vector<Index> owners_;
  std::vector<double> masses_;
};

}  // namespace localdr::curves
