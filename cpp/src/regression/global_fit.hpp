#pragma once

#include "neighbors/embedding.hpp"
#include "regression/linear_fit.hpp"
#include "support/job.hpp"

namespace localdr {

/// The rows of a model without a kernel: all of them, up to a million.
Neighborhood global_rows(const TrainingSet& set);

/// The mean squared error of the method without a kernel, for each count. It deals `rows` out to
/// the folds in turn, so the folds are alike if the rows are sorted by y.
std::vector<double> cross_validate(Job& job, const TrainingSet& set, const ModelOptions& options,
                                   const std::vector<Index>& rows, Index most_folds,
                                   const std::vector<Index>& counts);

/// The method on all rows, with a cross-validated component count.
LinearFit fit_global(Job& job, const TrainingSet& set, const ModelOptions& options);

/// The map to the first `count` scores of a model, each in its standard deviations.
Table standardized_scores(const LatentModel& model, Index count);

Embedding make_embedding(const TrainingSet& set, const LocalOptions& options);

}  // namespace localdr
