#pragma once

#include <vector>

#include "models/kernel_ridge.hpp"
#include "regression/rows/training_set.hpp"

namespace localdr {

/// Metrics under which rows are far apart if they differ where it matters to one output. Each round
/// fits a global kernel model in the last metric, and with G its gradients, maps the inputs by
/// (GᵀG)^½. So the few directions that matter stand out more each time.
class LearntMetrics {
 public:
  static constexpr Index kMostColumnsKept = 128;

  explicit LearntMetrics(const TrainingSet& set);

  /// From scaled units, with one row a coordinate. A `diagonal` one only weighs each column, which
  /// takes fewer rows to learn. Spectra and wide tables are first cut to their principal
  /// components.
  Table map_after(Index rounds, bool diagonal);

 private:
  /// In the coordinates of `base_`, at that round's sample of the rows.
  Table gradients(const Table& map, Index round);

  const TrainingSet set_;
  const std::vector<Index> rows_;
  Table base_;
  // The maps from those coordinates after each round so far: the full ones, and the diagonal.
  std::vector<Table> maps_[2];
  KernelRidge model_;
};

}  // namespace localdr
