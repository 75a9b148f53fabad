#pragma once

#include "neighbors/embedding.hpp"
#include "regression/linear_fit.hpp"
#include "support/job.hpp"

namespace localdr {

/// The rows of a model without a kernel: all of them, up to a million.
Neighborhood global_rows(const TrainingSet& set);

/// The method on all rows, with a cross-validated component count.
LinearFit fit_global(Job& job, const TrainingSet& set, const ModelOptions& options);

/// The Mahalanobis distance on the first `count` scores of a global model.
Embedding score_embedding(const TrainingSet& set, const LatentModel& model, Index count);

Embedding make_embedding(const TrainingSet& set, const LocalOptions& options);

}  // namespace localdr
