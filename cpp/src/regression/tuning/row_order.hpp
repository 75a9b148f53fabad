#pragma once

#include <vector>

#include "regression/rows/samples.hpp"

namespace localdr {

/// Up to `count` of the rows, one from each of equal stretches. Its place there is pseudo-random,
/// since a fixed stride could meet only one phase of rows that take turns.
std::vector<Index> spread_sample(const std::vector<Index>& rows, Index count);

/// What the order of the stored rows means.
struct RowOrder {
  explicit RowOrder(const Samples& samples);
  /// Sets `is_sorted` once the groups and the values that are not set aside show it. Sorted rows
  /// are no series.
  void check_sorted(const Samples& samples);

  /// The live rows by y and then by x: the same whatever their order and the columns' units.
  std::vector<Index> by_value;
  /// Whether they are independent rows that came sorted by an output. A stretch of them would then
  /// be a needless extrapolation. Rows in time order are not, even if an output always rises.
  bool is_sorted = false;
  /// Whether they follow each other in time, so that a row's neighbours there give it away.
  bool is_series = false;
  /// The rows of a larger group are held out one by one.
  Index largest_group = Record::kLargest;
};

}  // namespace localdr
