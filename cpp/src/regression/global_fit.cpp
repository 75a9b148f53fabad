#include "regression/global_fit.hpp"

#include <algorithm>
#include <cmath>

#include "regression/count_search.hpp"
#include "regression/direct_solver.hpp"

namespace localdr {
namespace {

// More rows than these would not change the model, or its component count, noticeably.
constexpr Index kMostRows = 1'000'000;
constexpr Index kMostValidationRows = 4000;
constexpr Index kFolds = 10;
constexpr Index kFactorFolds = 3;
// The folds in memory at once hold at most this many values, unless one alone does.
constexpr Index kFoldValues = 8'000'000;

}  // namespace

std::vector<double> cross_validate(Job& job, const TrainingSet& set, const ModelOptions& options,
                                   const std::vector<Index>& rows, Index most_folds,
                                   const std::vector<Index>& counts) {
  const auto n = static_cast<Index>(rows.size());
  const Index folds = std::min(n, most_folds);
  Matrix errors(n, counts.size());
  const auto validate_fold = [&](Index fold, Index /*end*/) {
    std::vector<Index> training;
    for (Index i = 0; i < n; ++i) {
      if (i % folds != fold) training.push_back(rows[i]);
    }
    DirectSolver solver(set, for_comparing(options));
    solver.prepare(set.evenly(training), {counts.back()});
    Vector prediction(set.outputs());
    Table workspace;
    for (Index c = 0; c < errors.cols(); ++c) {
      const LinearFit fit = solver.linear_fit(counts[c]);
      for (Index i = fold; i < n; i += folds) {
        fit.predict(set, set.rows.x(rows[i]), prediction.data(), workspace);
        errors(i, c) = set.squared_error(rows[i], prediction.data());
      }
    }
  };
  parallel_for(job, folds, 1, [&] { return validate_fold; }, kFoldValues / (n * set.inputs()));
  return mean_errors(set, rows, errors);
}

Neighborhood global_rows(const TrainingSet& set) {
  if (set.rows.size() <= kMostRows) return set.all_rows();
  return set.evenly(representative_rows(set.rows, kMostRows));
}

LinearFit fit_global(Job& job, const TrainingSet& set, const ModelOptions& options) {
  const std::vector<Index> rows = representative_rows(set.rows, kMostValidationRows);
  const Index folds = options.method == Method::kFa ? kFactorFolds : kFolds;
  const Index count = best_count(set, options.method, static_cast<Index>(rows.size()) - 1,
                                 [&](const std::vector<Index>& counts) {
                                   return cross_validate(job, set, options, rows, folds, counts);
                                 });
  DirectSolver solver(set, options);
  solver.prepare(global_rows(set), {count});
  return solver.linear_fit(count);
}

Table standardized_scores(const LatentModel& model, Index count) {
  Table map(std::min(count, model.count()), model.rotations.cols());
  for (Index j = 0; j < map.rows(); ++j)
    map.row(j) = model.rotations.row(j) / std::sqrt(model.score_variances[j]);
  return map;
}

Embedding make_embedding(const TrainingSet& set, const LocalOptions& options) {
  if (options.metric == Metric::kEuclidean) return Embedding::euclidean(set.x_scaling);
  if (options.metric == Metric::kCorrelation) return Embedding::correlation(set.x_scaling);
  if (options.metric == Metric::kMatrix)
    return Embedding::quadratic_form(set.x_scaling, options.metric_matrix);

  ModelOptions scores;
  scores.method = options.metric == Metric::kPls ? Method::kPls : Method::kPcr;
  DirectSolver solver(set, scores);
  solver.prepare(global_rows(set), {options.metric_components});
  const Index count = options.metric_components;
  return Embedding::linear(set.x_scaling, standardized_scores(solver.latent_model(count), count));
}

}  // namespace localdr
