#include "regression/trials.hpp"

#include <algorithm>
#include <limits>

#include "regression/fallback.hpp"

namespace localdr {
namespace {

// Spectra seldom need more than the first. The count doubles while the last quarter of the counts
// still cuts the squared error to this share.
constexpr Index kFirstTrialComponents = 20;
constexpr Index kMostTrialComponents = 80;
constexpr double kStillFalling = 0.85;
// The folds in memory at once hold at most this many values, unless one alone does.
constexpr Index kTrialValues = 8'000'000;

// Direct fits of all members at one query cost as much as this many stored inner products.
constexpr Index kProductsPerQuery = 100'000;

class FoldTrial {
 public:
  FoldTrial(const TrainingSet& whole, const Folds& folds, Index fold, Trials& trials)
      : whole_(whole),
        first_(folds.start(fold)),
        tested_(whole.rows.subset(folds.tested(fold))),
        trials_(trials) {}

  void try_global(const TrainingSet& set, const GlobalPls& global) {
    Table workspace;
    for (Index i = 0; i < tested_.size(); ++i) {
      for (Index c = 0; c < trials_.components(); ++c) {
        double prediction = 0;
        global.fits[c].predict(set, tested_.x(i), &prediction, workspace);
        trials_.global_errors(c, first_ + i) = error(i, prediction);
      }
    }
  }

  void try_members(Job& job, const StackLibrary& library, const std::vector<Member>& members) {
    MemberWorker worker(library, members);
    for (Index begin = 0; begin < tested_.size(); begin += kSmallBlock) {
      const Index count = std::min(kSmallBlock, tested_.size() - begin);
      worker.solve(tested_.x().middleRows(begin, count), [&](Index m, Index i, const Query& query) {
        for (Index c = 0; c < trials_.components(); ++c) {
          const Index entry = m * trials_.components() + c;
          const Index column = first_ + begin + i;
          trials_.local_errors(entry, column) = error(begin + i, query.estimates.predictions(c, 0));
          trials_.remoteness(entry, column) = Fallback::remoteness(query.estimates, c);
        }
      });
      job.advance(count);
      checkpoint();
    }
  }

 private:
  double error(Index i, double prediction) const {
    return whole_.y_difference(prediction, *tested_.y(i));
  }

  const TrainingSet& whole_;
  const Index first_;
  const TrainingRows tested_;
  Trials& trials_;
};

std::vector<Trials> try_counts(Job& job, const std::vector<TrainingSet>& outputs, bool scale,
                               const Folds& folds, Index components) {
  const std::vector<Member> members = candidate_members(components);
  const auto tested = static_cast<Index>(folds.tested().size());
  const auto q = static_cast<Index>(outputs.size());
  const Table local(static_cast<Index>(members.size()) * components, tested);
  std::vector<Trials> trials(
      q, {Table(components, tested), local, local, outputs[0].evenly(folds.tested()).weights});

  const auto try_fold = [&](Index fold, Index /*end*/) {
    const std::vector<Index> training = folds.training(fold);
    const TrainingRows inputs = outputs[0].rows.subset(training);
    const Index queries = q * (folds.start(fold + 1) - folds.start(fold));
    const bool store_products = inputs.size() * inputs.size() <= kProductsPerQuery * queries;
    std::shared_ptr<const SharedInputs> shared;
    Matrix y(inputs.size(), 1);
    for (Index j = 0; j < q; ++j) {
      if (!outputs[j].y_scaling.varies(0)) continue;  // its errors stay 0
      for (Index i = 0; i < inputs.size(); ++i) y(i, 0) = *outputs[j].rows.y(training[i]);
      TrainingSet set(inputs.with_outputs(y), scale);
      FoldTrial trial(outputs[j], folds, fold, trials[j]);
      const GlobalPls global(set, components);
      trial.try_global(set, global);
      if (!shared) shared = std::make_shared<SharedInputs>(set, store_products);
      const MetricMaps maps{global.score_map, slope_map(shared->library(set))};
      trial.try_members(job, {std::move(set), maps, members, shared}, members);
    }
  };
  parallel_for(
      job, folds.size(), 1, [&] { return try_fold; }, kTrialValues / outputs[0].rows.x().size());
  return trials;
}

bool still_falling(const Trials& trials) {
  constexpr double kRounding = 1e-20;
  double early = std::numeric_limits<double>::infinity();
  double late = early;
  for (const Table* errors : {&trials.global_errors, &trials.local_errors}) {
    for (Index entry = 0; entry < errors->rows(); ++entry) {
      double& least = 4 * (entry % trials.components()) < 3 * trials.components() ? early : late;
      least = std::min(least, trials.mean_square(errors->data(entry)));
    }
  }
  return late + kRounding < kStillFalling * early;
}

}  // namespace

double Trials::mean_square(const double* errors) const {
  const auto n = static_cast<Index>(weights.size());
  return (ConstRow(errors, n).square() * ConstRow(weights.data(), n)).sum();
}

std::vector<Trials> run_trials(Job& job, const std::vector<TrainingSet>& outputs, bool scale,
                               const Folds& folds) {
  const Index varying = (outputs[0].x_scaling.spreads() > 0).count();
  const Index most = std::clamp<Index>(varying, 1, kMostTrialComponents);
  for (Index components = kFirstTrialComponents;; components *= 2) {
    std::vector<Trials> trials = try_counts(job, outputs, scale, folds, std::min(components, most));
    if (components >= most || std::none_of(trials.begin(), trials.end(), still_falling)) {
      return trials;
    }
  }
}

}  // namespace localdr
