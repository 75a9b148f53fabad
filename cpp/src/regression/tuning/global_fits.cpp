#include "regression/tuning/global_fits.hpp"

#include <algorithm>
#include <utility>

#include "regression/engine/direct_solver.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

Index most_global_rows(const Targets& targets) {
  // More rows than these would not change the model noticeably.
  constexpr Index kMostGlobalRows = 1'000'000;
  // A fit holds every row's outputs, which may be the indicators of many classes.
  constexpr Index kMostIndicators = 2'000'000;
  return targets.are_classes() ? std::min(kMostGlobalRows, kMostIndicators / targets.outputs())
                               : kMostGlobalRows;
}

Neighborhood global_rows(const Targets& targets, Index most) {
  return targets.evenly(
      spread_sample(targets.present_rows(), std::min(most, most_global_rows(targets))));
}

GlobalFit::GlobalFit(const TrainingSet& set, const ModelOptions& options, const Neighborhood& rows,
                     const std::vector<Index>& counts) {
  DirectSolver solver(set, options);
  solver.prepare(rows, {counts.back()});
  center = solver.center();
  for (const Index count : counts) {
    if (models.empty() || !solver.nested()) models.push_back(solver.latent_model(count));
  }
}

FoldFitter::FoldFitter(const TrainingSet& set, const ModelOptions& options, std::vector<Index> pool,
                       std::vector<Neighborhood> folds)
    : set_(set), options_(options), folds_(std::move(folds)), together_(set, rows_) {
  if (!traits_of(options.method).follows_y) return;
  std::sort(pool.begin(), pool.end());
  rows_ = ScaledRows(set, std::move(pool));
  together_.resize(size());
  for (Index i = 0; i < size(); ++i) together_.weigh(i, folds_[i]);
}

Index FoldFitter::batch_size(const Job& job, const TrainingSet& set, Method method, Index folds,
                             Index components) {
  constexpr Index kMostAtOnce = 12;
  constexpr Index kModelValues = 2'000'000;  // in each table of a batch's models
  if (!traits_of(method).follows_y) return 1;
  const Index threads = SharedLoop::running ? 1 : job.threads();
  const Index affordable = kModelValues / ((components + set.outputs()) * set.inputs());
  return std::clamp<Index>(std::min((folds + threads - 1) / threads, affordable), 1, kMostAtOnce);
}

std::vector<GlobalFit> FoldFitter::fit(const std::vector<Index>& counts,
                                       const Table& column_weights) {
  const bool shared = rows_.values.rows() > 0;
  const bool weighted = column_weights.rows() > 0;
  if (shared) together_.solve(counts.back(), column_weights);
  std::vector<GlobalFit> fits(size());
  for (Index i = 0; i < size(); ++i) {
    if (!shared || !together_[i].pls.trusted()) {
      const Scaling scaling =
          weighted ? set_.x_scaling.weighted(column_weights.row(i)) : set_.x_scaling;
      fits[i] = {{set_.x, scaling, set_.targets}, options_, folds_[i], counts};
      continue;
    }
    const LatentModel& whole = together_[i].pls.model();
    LatentModel& model = fits[i].models.emplace_back();
    model.rotations = whole.rotations;
    model.output_loadings = whole.output_loadings;
    model.score_variances = whole.score_variances;
    BlockCenter& center = fits[i].center;
    center = {together_[i].anchor, Table(1, set_.inputs()), together_[i].y_mean};
    set_.x_scaling.apply(set_.x.row(center.anchor), center.x_mean.data());
    center.x_mean.row() = together_.mean(i) - center.x_mean.row();
    if (weighted) center.x_mean.row() *= column_weights.row(i);
  }
  return fits;
}

}  // namespace localdr
