#include "regression/tuning/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/principal_axes.hpp"
#include "regression/tuning/count_search.hpp"

namespace localdr {
namespace {

// Enough for the slopes to show the leading directions.
constexpr Index kSlopeComponents = 10;
// A smaller share of the largest eigenvalue is rounding error.
constexpr double kLeastSlopeShare = 1e-10;

Table local_slopes(Job& job, const FitSource& source) {
  const std::vector<Index> present = source.set.targets.present_rows();
  const std::vector<Index> rows = spread_sample(present, slope_samples(size_of(present)));
  Table slopes(size_of(rows), source.set.inputs());
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    slopes.row(i) = query.estimates.slopes.row();
  };
  solve_rows(job, source, {{kUsualLocality, {{kSlopeComponents}, 1, true}}}, rows, {},
             [&] { return record; });
  return slopes;
}

}  // namespace

// Neighbourhoods overlap so much that more would only repeat the same slopes.
Index slope_samples(Index rows) { return std::min(rows, std::clamp<Index>(rows / 4, 32, 128)); }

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
  const Index count = options.metric_components;
  DirectSolver solver(set, scores);
  solver.prepare(global_rows(set.targets), {count});
  return Embedding::linear(set.x_scaling, standardized_scores(solver.latent_model(count), count));
}

Table slope_map(Job& job, const FitSource& source, Index count) {
  Table slopes = local_slopes(job, source);
  const double steepest = slopes.matrix().cwiseAbs().maxCoeff();
  if (steepest == 0) return {0, slopes.cols()};
  slopes.matrix() /= steepest;

  auto [map, variances] = principal_axes(slopes, count);
  map.resize((variances.array() >= kLeastSlopeShare * variances[0]).count(), map.cols());
  for (Index i = 0; i < map.rows(); ++i) map.row(i) *= std::pow(variances[i], 0.25);
  return map;
}

}  // namespace localdr
