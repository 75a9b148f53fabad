#pragma once

#include <vector>

#include "support/lists.hpp"
#include "support/order_statistics.hpp"

namespace localdr {

/// The training rows that take part in one query's fit.
struct Neighborhood {
  std::vector<Index> rows;
  std::vector<double> distances;
  std::vector<double> weights;
  /// How far the rounding of the coordinates can have moved a distance.
  double rounding = 0;

  Index size() const { return size_of(rows); }

  /// The largest distance that is tied with `distance`. Rows that are equally far in exact
  /// arithmetic must stay so, or the neighbours would change with the columns' units.
  double tied_with(double distance) const { return distance * (1 + kTieTolerance) + rounding; }

  /// Keeps the `count` nearest rows and those tied with the last.
  void keep_nearest(Index count, OrderStatistics& order);
  /// Puts the nearest first, and of equally near rows the earliest. The weights must be set.
  /// Only the first `count` need be in order.
  void sort(Index count = Eigen::NumTraits<Index>::highest());

  double nearest_distance() const;
  Index heaviest() const;
  double effective_sample_size() const;

  /// Above the relative error of a distance from the search.
  static constexpr double kTieTolerance = 5e-11;
};

}  // namespace localdr
