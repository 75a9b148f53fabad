#pragma once

#include "regression/tuning/plan.hpp"

namespace localdr {

/// The rows that are tested for one output.
struct TestedRows {
  TestedRows(const Targets& targets, const Holdout& plan, Index most = kMost);

  const Targets& targets;
  const Holdout& plan;
  FoldList folds;
  /// Their own weights, which sum to 1. None is so large that it would decide alone.
  RowArray shares;
  /// For a cross-fit. A part holds whole folds, unless there is only one.
  std::vector<Index> parts;

  /// Every row gets a held-out prediction up to this many.
  static constexpr Index kMost = 5000;
};

}  // namespace localdr
