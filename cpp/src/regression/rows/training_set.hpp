#pragma once

#include "models/method.hpp"
#include "regression/rows/targets.hpp"

namespace localdr {

/// Where a block was centered: at `anchor`, a training row, plus the means, in scaled units.
struct BlockCenter {
  Index anchor = 0;
  Table x_mean;
  Table y_mean;
};

/// The inputs and outputs that a fit reads. It owns none of them.
struct TrainingSet {
  Index inputs() const { return x.cols(); }
  Index outputs() const { return targets.outputs(); }

  /// Copies the rows of positive weight into `block`, with the `chosen` outputs or else all.
  void gather(const Neighborhood& neighborhood, WeightedBlock& block, BlockCenter& center,
              const std::vector<Index>& chosen = {}) const;

  /// One scaled unit of y in those of x, for the method that treats both alike.
  double y_unit() const;
  /// Turns one output's slopes from scaled units into the original ones.
  void to_original_units(Index output, Row slopes) const;

  const RowStore& x;
  const Scaling& x_scaling;
  const Targets& targets;
};

}  // namespace localdr
