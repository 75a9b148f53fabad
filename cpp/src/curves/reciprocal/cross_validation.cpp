#include "curves/reciprocal/cross_validation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "curves/reciprocal/reciprocal_search.hpp"

namespace localdr::curves {
namespace {

// Every fold costs a whole search, so there are few.
constexpr Index kFolds = 5;
// Large data is tested on a sample, with only as many folds as it takes to hold out enough rows.
constexpr Index kMostValidatedRows = 1250;
constexpr Index kEnoughHeldOutRows = 200;

// One block, without the rows of a fold.
struct SplitBlock {
  Cloud training;
  /// The rows of the fold, about the mean of the training rows.
  Table held_out;

  SplitBlock(const Cloud& block, const Selection& kept, const std::vector<Index>& fold)
      : training(subset(block, kept)), held_out(gather(block.points.matrix(), fold)) {
    held_out.matrix().rowwise() -= training.offset.matrix().row(0);
  }

  // Standardised as the arc lengths of the training rows would be.
  Vector scores(const Vector& arcs, const BlockFit& fit) const {
    const double center = mean(fit.arcs, training.weights);
    const double variance = mean((fit.arcs.array() - center).square(), training.weights);
    return (arcs.array() - center) * (variance > 0 ? 1 / std::sqrt(variance) : 0);
  }
};

}  // namespace

std::optional<HeldOut> cross_validate(const Cloud& x, const Cloud& y, double df, Stopping stopping,
                                      Job& job) {
  const Selection pool = thin(x.weights, kMostValidatedRows);
  const Index count = pool.weights.size();
  if (count < kFolds) return std::nullopt;
  stopping.max_rounds = std::min(stopping.max_rounds, kDraftRounds);

  // Rows that no fold holds out keep their zeros.
  Vector u = Vector::Zero(count);
  Vector v = Vector::Zero(count);
  Vector errors = Vector::Zero(count);
  const Index folds = std::min(kFolds, (kFolds * kEnoughHeldOutRows + count - 1) / count);
  parallel_for(job, folds, 1, [&] {
    return [&](Index k, Index /*end*/) {
      std::vector<Index> fold;
      std::vector<Index> others;
      for (Index i = 0; i < count; ++i) (i % kFolds == k ? fold : others).push_back(i);
      const SplitBlock x_split(x, pool.at(others), pool.at(fold).rows);
      const SplitBlock y_split(y, pool.at(others), pool.at(fold).rows);
      const ReciprocalFit fit =
          find_reciprocal_curves(x_split.training, y_split.training, df, stopping, job);

      const Vector x_arcs = fit.x.line.sliding_arcs(x_split.held_out, job);
      const Vector y_arcs = fit.y.line.sliding_arcs(y_split.held_out, job);
      u(fold) = x_split.scores(x_arcs, fit.x);
      v(fold) = y_split.scores(y_arcs, fit.y) * (fit.correlation < 0 ? -1 : 1);
      const Table predicted =
          fit_inner_relation(y_split.training, fit.x.arcs, job).clipped_at(x_arcs);
      errors(fold) = (predicted.matrix() - y_split.held_out.matrix()).rowwise().squaredNorm();
    };
  });

  // Each fold's pair may run either way, so the products are pooled without centering them again.
  const Vector weights = pool.weights / pool.weights.sum();
  const double sizes = std::sqrt(mean(u.cwiseAbs2(), weights) * mean(v.cwiseAbs2(), weights));
  const double correlation = sizes > 0 ? mean(u.cwiseProduct(v), weights) / sizes : 0;
  return HeldOut{std::clamp(correlation, -1.0, 1.0), mean(errors, weights)};
}

}  // namespace localdr::curves
