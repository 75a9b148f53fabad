#pragma once

#include "regression/engine/query_worker.hpp"

namespace localdr {

/// The local models whose slopes make a `slope_map`.
Index slope_samples(Index rows);

/// The map to the first `count` scores of a model, each in its standard deviations.
Table standardized_scores(const LatentModel& model, Index count);

/// The metric that a plain estimator's options name.
Embedding make_embedding(const TrainingSet& set, const LocalOptions& options);

/// A map, in up to `count` directions, under which rows are far apart if they differ along the
/// directions in which y changes. With G the slopes of local models across the data, its metric is
/// (GᵀG)^½. Unlike PLS scores it also finds directions in which y rises and then falls.
Table slope_map(Job& job, const FitSource& source, Index count);

}  // namespace localdr
