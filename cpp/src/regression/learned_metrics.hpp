#pragma once

#include <vector>

#include "regression/query_worker.hpp"

namespace localdr {

/// That of `LWPLS` with defaults.
constexpr Locality kUsualLocality{100, Kernel::kTricube, {}};
/// Queries a block, where few are solved on one thread.
constexpr Index kSmallBlock = 32;

/// The directions that a stack's metrics compare: global PLS scores, and those of `slope_map`.
struct MetricMaps {
  static constexpr Index kMostDirections = 20;

  Table scores;
  Table slopes;
};

/// PLS on all rows: the fit for each count from 1, and the map to its standardised scores.
struct GlobalPls {
  GlobalPls(const TrainingSet& set, Index components);

  std::vector<LinearFit> fits;
  Table score_map;
};

/// A map under which rows are far apart if they differ along the directions in which y changes.
/// With G the slopes of local models across the data, its metric is (GᵀG)^½. Unlike PLS scores it
/// also finds directions in which y rises and then falls.
Table slope_map(const Library& library);

}  // namespace localdr
