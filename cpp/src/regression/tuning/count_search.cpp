#include "regression/tuning/count_search.hpp"

#include <algorithm>
#include <cmath>

#include "regression/engine/fallback.hpp"
#include "regression/tuning/squared_loss.hpp"

namespace localdr {
namespace {

// More rows than these would not change the count noticeably.
constexpr Index kMostValidationRows = 4000;
// The folds in memory at once hold at most this many values, unless one alone does.
constexpr Index kFoldValues = 8'000'000;

// The squared errors of held-out predictions, for several counts.
class CountErrors {
 public:
  CountErrors(const Targets& targets, const std::vector<Index>& rows, Index counts)
      : targets_(targets), rows_(rows), squares_(counts, Matrix(rows.size(), targets.outputs())) {}

  // Threads may add different rows at once.
  void add(Index i, Index count, const double* prediction) {
    for (Index j = 0; j < targets_.outputs(); ++j) {
      const double error = targets_.difference(prediction[j], targets_.value(rows_[i], j), j);
      squares_[count](i, j) = error * error;
    }
  }

  // The geometric mean over the outputs, of the mean square over the variance. A tenth less error
  // is then worth the same in each, and one that cannot be predicted does not outweigh the others.
  std::vector<double> overall() const {
    // An output that is exact to this share of its variance has nothing more to gain.
    constexpr double kGoodEnough = 1e-6;
    const RowArray variances =
        (targets_.scaling.spreads() * targets_.scaling.factors().row()).square();
    const auto varying = static_cast<double>((variances > 0).count());
    std::vector<double> errors(squares_.size());
    if (rows_.empty() || varying == 0) return errors;
    const Vector weights = as_vector(targets_.evenly(rows_).weights);
    for (std::size_t c = 0; c < errors.size(); ++c) {
      const RowArray means = weights.transpose().lazyProduct(squares_[c]).array();
      const double logs =
          (variances > 0).select((means / variances / kGoodEnough).log1p(), 0.0).sum();
      errors[c] = kGoodEnough * std::expm1(logs / varying);
    }
    return errors;
  }

 private:
  const Targets& targets_;
  const std::vector<Index>& rows_;
  std::vector<Matrix> squares_;
};

// Fits that only compare counts may stop EM sooner.
ModelOptions for_comparing(ModelOptions options) {
  constexpr double kRoughTolerance = 1e-4;
  options.tol = std::max(options.tol, kRoughTolerance);
  return options;
}

std::vector<Index> next_round(const MethodTraits& traits, Index tried, Index most) {
  std::vector<Index> counts = tried == 0 ? traits.first_counts : std::vector<Index>();
  for (Index step = 1; tried > 0 && step <= traits.steps_per_round; ++step) {
    counts.push_back(tried + tried * step / traits.steps_per_round);
  }
  for (Index& count : counts) count = std::min(count, most);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

}  // namespace

Index best_count(const TrainingSet& set, Method method, Index rows,
                 const std::function<std::vector<double>(const std::vector<Index>&)>& errors_for) {
  const Index varying = (set.x_scaling.spreads() > 0).count();
  const Index most = std::min({varying, rows - 1, traits_of(method).most_components});
  // Where the errors level off, luck would choose a large count, which only makes queries slower.
  const double price = 0.5 / static_cast<double>(set.targets.present_count());
  Index best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (Index tried = 0; most > 1 && tried < most && 10 * best >= 9 * tried;) {
    const std::vector<Index> counts = next_round(traits_of(method), tried, most);
    const std::vector<double> errors = errors_for(counts);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double error = errors[i] * (1 + price * static_cast<double>(counts[i]));
      if (!clearly_less(error, least)) continue;
      best = counts[i];
      least = error;
    }
    tried = counts.back();
  }
  return best;
}

std::vector<double> global_errors(Job& job, const TrainingSet& set, const ModelOptions& options,
                                  const Holdout& plan, const std::vector<Index>& counts,
                                  Index most_folds, Index most_rows,
                                  std::map<Index, FoldFits>* fits) {
  const FoldList folds = plan.folds(most_folds, most_rows);
  CountErrors errors(set.targets, folds.tested, size_of(counts));
  for (Index c = 0; fits && c < size_of(counts); ++c) {
    for (const Fold& fold : folds.folds) (*fits)[counts[c]][fold.first];
  }
  const std::vector<Index> pool = plan.pool(folds, most_rows);
  const Request request{counts};
  const auto validate = [&](Index begin, Index end) {
    std::vector<Neighborhood> training;
    for (Index f = begin; f < end; ++f) {
      training.push_back(set.targets.evenly(plan.training(folds.folds[f], pool)));
    }
    const std::vector<GlobalFit> found =
        FoldFitter(set, for_comparing(options), pool, std::move(training)).fit(counts);
    Projector projector(set);
    Estimates estimates;
    estimates.resize(request, set);
    for (Index f = begin; f < end; ++f) {
      const Fold& fold = folds.folds[f];
      const GlobalFit& fit = found[f - begin];
      for (Index c = 0; fits && c < size_of(counts); ++c)
        fits->at(counts[c]).at(fold.first) = fit.linear(set, counts[c], c);
      for (Index i = 0; i < size_of(fold.tested); ++i) {
        projector.center(set.x.row(fold.tested[i]), set.x.row(fit.center.anchor),
                         fit.center.x_mean.data());
        for (Index c = 0; c < size_of(counts); ++c) {
          if (c < size_of(fit.models)) projector.project(fit.model(c));
          projector.estimate(fit.model(c), fit.center.anchor, fit.center.y_mean.data(), request, c,
                             estimates);
          errors.add(fold.start + i, c, estimates.predictions.data(c));
        }
      }
    }
  };
  const Index count = size_of(folds.folds);
  parallel_for(
      job, count, FoldFitter::batch_size(job, set, options.method, count, counts.back()),
      [&] { return validate; }, kFoldValues / (size_of(pool) * set.inputs()));
  return errors.overall();
}

GlobalChoice choose_global(Job& job, const TrainingSet& set, const ModelOptions& options,
                           const Holdout& plan) {
  std::map<Index, FoldFits> fits;
  std::map<Index, double> errors;
  const auto errors_for = [&](const std::vector<Index>& counts) {
    const std::vector<double> found =
        global_errors(job, set, options, plan, counts, traits_of(options.method).most_folds,
                      kMostValidationRows, &fits);
    for (Index c = 0; c < size_of(counts); ++c) errors[counts[c]] = found[c];
    return found;
  };
  const Index count = best_count(set, options.method, size_of(plan.rows()) - 1, errors_for);
  if (errors.empty()) errors_for({count});
  return {count, errors[count], std::move(fits[count])};
}

LinearFit fit_global(const TrainingSet& set, const ModelOptions& options, ComponentLimit limit) {
  // A method that copies its block takes fewer rows of a large set, to stay within the same memory.
  const Index affordable = set.targets.present_count() / traits_of(options.method).block_copies +
                           kFoldValues / set.inputs();
  DirectSolver solver(set, options);
  solver.prepare(global_rows(set.targets, affordable), limit);
  return solver.linear_fit(limit.count);
}

LocalChoice choose_local(Job& job, FitSource source, const Locality& locality, const Holdout& plan,
                         Index most_tested, const GlobalChoice* global) {
  constexpr double kGlobalWeights[] = {0, 0.25, 0.5, 0.75, 1};
  const Index blends = global ? std::size(kGlobalWeights) : 1;
  source.model = for_comparing(source.model);
  const TrainingSet& set = source.set;
  const FoldList folds = plan.folds(traits_of(source.model.method).most_folds, most_tested);
  std::vector<std::optional<FallbackRule>> fallbacks(folds.folds.size());
  std::vector<Index> fold_of_tested;
  for (Index f = 0; f < size_of(folds.folds); ++f) {
    const Fold& fold = folds.folds[f];
    fold_of_tested.resize(fold_of_tested.size() + fold.tested.size(), f);
    if (global && global->fits.count(fold.first) > 0) fallbacks[f] = {global->fits.at(fold.first)};
  }

  std::map<Index, double> best_weights;
  const auto errors_for = [&](const std::vector<Index>& counts) {
    CountErrors errors(set.targets, folds.tested, size_of(counts) * blends);
    const auto record = [&](Index i, Index /*fit*/, const Query& query) {
      const std::optional<FallbackRule>& rule = fallbacks[fold_of_tested[i]];
      Vector local(set.outputs());
      Vector wide = Vector::Zero(set.outputs());
      Vector both(set.outputs());
      Table workspace;
      if (rule) rule->global.predict(set, query.x, wide.data(), workspace);
      Fallback fallback(set, rule);
      fallback.start(query);
      for (Index c = 0; c < size_of(counts); ++c) {
        fallback.predict(c, local.data());
        for (Index b = 0; b < blends; ++b) {
          const double weight = rule ? kGlobalWeights[b] : 0;
          both = (1 - weight) * local + weight * wide;
          errors.add(i, c * blends + b, both.data());
        }
      }
    };
    solve_rows(job, source, {{locality, {counts}}}, folds.tested, plan.withholding(folds.tested),
               [&] { return record; });
    const std::vector<double> all = errors.overall();
    std::vector<double> local(counts.size());
    for (Index c = 0; c < size_of(counts); ++c) {
      const double* blended = &all[c * blends];
      local[c] = blended[0];
      double least = std::numeric_limits<double>::infinity();
      for (Index b = 0; b < blends; ++b) {
        const double weight = kGlobalWeights[b];
        const double error = blended[b] + kStackRidge * (std::pow(1 - weight, 2) * blended[0] +
                                                         weight * weight * blended[blends - 1]);
        if (!clearly_less(error, least)) continue;
        least = error;
        best_weights[counts[c]] = weight;
      }
    }
    return local;
  };
  const Index others = size_of(plan.rows()) - 1;
  const Index count =
      best_count(set, source.model.method, std::min(locality.n_neighbors.value_or(others), others),
                 errors_for);
  if (best_weights.empty() && global) errors_for({count});
  return {count, best_weights[count]};
}

}  // namespace localdr
