#pragma once

#include <initializer_list>
#include <vector>

#include "curves/rows/cloud.hpp"

namespace localdr::curves {

struct DistinctRows {
  /// Marks a row that has no weight.
  static constexpr Index kNone = -1;

  Selection selection;
  /// For each row of the data, the selected row that equals it.
  std::vector<Index> originals;
};

/// The distinct rows of positive weight, with the weights of their copies added up, in an order
/// that depends on their values alone. A fit therefore sees no difference between shuffled rows,
/// nor between a weight and repeated rows. A row spans all `blocks`.
DistinctRows distinct_rows(std::initializer_list<const MatrixView*> blocks, const Vector& weights);

}  // namespace localdr::curves
