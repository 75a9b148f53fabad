#pragma once

#include "regression/engine/query_worker.hpp"
#include "regression/holdout/plan.hpp"

namespace localdr {

/// The rows of a model without a kernel: all that are present, up to a million.
Neighborhood global_rows(const Targets& targets);

/// The held-out error of the method without a kernel, for each count. It uses up to `most_rows`.
std::vector<double> global_errors(Job& job, const TrainingSet& set, const ModelOptions& options,
                                  const Holdout& plan, const std::vector<Index>& counts,
                                  Index most_folds, Index most_rows);

/// The method on all rows, with the count that does best on held-out ones.
LinearFit fit_global(Job& job, const TrainingSet& set, const ModelOptions& options,
                     const Holdout& plan);

/// The count with which local fits do best at the `tested` rows of the plan.
Index choose_local_count(Job& job, FitSource source, const Locality& locality, const Holdout& plan,
                         const std::vector<Index>& tested);

}  // namespace localdr
