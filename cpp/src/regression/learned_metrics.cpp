#include "regression/learned_metrics.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/symmetric_eigen.hpp"
#include "regression/count_search.hpp"
#include "regression/global_fit.hpp"

namespace localdr {
namespace {

// The slopes of this many models, each with this many components, show the leading directions.
constexpr Index kSlopeSamples = 128;
constexpr Index kSlopeComponents = 10;

// A smaller share of the largest eigenvalue is rounding error.
constexpr double kLeastSlopeShare = 1e-10;

Table local_slopes(const Library& library) {
  const TrainingRows& rows = library.set.rows;
  const TrainingRows queries = rows.subset(spread_sample(rows.size(), kSlopeSamples));
  const Index count = queries.size();

  Request request{{kSlopeComponents}};
  request.diagnostics = true;
  Table slopes(count, rows.inputs());
  QueryWorker worker(library);
  for (Index begin = 0; begin < count; begin += kSmallBlock) {
    worker.search(queries.x().middleRows(begin, std::min(kSmallBlock, count - begin)),
                  kUsualLocality.n_neighbors);
    worker.solve(kUsualLocality, request, [&](Index i, const Query& query) {
      slopes.row(begin + i) = query.estimates.slopes.row();
    });
  }
  return slopes;
}

}  // namespace

GlobalPls::GlobalPls(const TrainingSet& set, Index components) {
  constexpr Index scores = MetricMaps::kMostDirections;
  DirectSolver solver(set, {});
  solver.prepare(global_rows(set), {std::max(components, scores)});
  for (Index count = 1; count <= components; ++count) fits.push_back(solver.linear_fit(count));
  score_map = standardized_scores(solver.latent_model(scores), scores);
}

Table slope_map(const Library& library) {
  Table slopes = local_slopes(library);
  const double steepest = slopes.matrix().cwiseAbs().maxCoeff();
  if (steepest == 0) return {0, slopes.cols()};
  slopes.matrix() /= steepest;

  Table products;
  row_products(slopes, products);
  Index count = std::min({MetricMaps::kMostDirections, slopes.rows(), slopes.cols()});
  SymmetricEigen eigen;
  eigen.solve(products, count);
  while (eigen.value(count - 1) < kLeastSlopeShare * eigen.value(0)) --count;
  Table map(count, slopes.cols());
  for (Index i = 0; i < count; ++i) {
    combine_rows(eigen.vectors().data(i), slopes, slopes.rows(), map.data(i));
    map.row(i) /= std::sqrt(std::sqrt(eigen.value(i)));
  }
  return map;
}

}  // namespace localdr
