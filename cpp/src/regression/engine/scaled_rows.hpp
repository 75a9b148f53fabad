#pragma once

#include <vector>

#include "neighbors/packed_points.hpp"
#include "regression/rows/training_set.hpp"

namespace localdr {

/// A copy of stored rows in scaled units, for fits that share it.
struct ScaledRows {
  ScaledRows() = default;
  /// The numbers rise.
  ScaledRows(const TrainingSet& set, std::vector<Index> numbers);

  /// Adds a second copy, unless it would be large. It makes many fits at once a little quicker.
  void pack();

  std::vector<Index> numbers;
  Table values;
  PackedPoints packed;
  std::vector<double> squared_lengths;
  /// No neighbourhood's rounding error is longer, so a longer score is one that the direct path
  /// keeps.
  double largest_rounding = 0;
};

}  // namespace localdr
