#include <algorithm>
#include <utility>

#include "regression/estimators/fitting.hpp"
#include "regression/holdout/scale_choice.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// More would not change the stack's weights noticeably.
constexpr Index kMostTested = 600;

// Keeps the candidates that have weight, and gives the local ones their fallback.
void add_members(const Family& family, const FamilyWeights& chosen,
                 std::vector<std::shared_ptr<Member>>& kept) {
  for (const auto& local : family.locals) {
    local->fallback = {family.global->fit(chosen.global_count), chosen.remoteness_limit, false};
  }
  const double* weight = chosen.weights.data();
  for (const auto& member : family.members()) {
    std::vector<Candidate> weighted;
    for (Candidate& candidate : member->candidates) {
      candidate.weight = *weight++;
      if (candidate.weight > 0) weighted.push_back(candidate);
    }
    member->candidates = weighted;
    if (!weighted.empty()) kept.push_back(member);
  }
}

Predictor fit_output(Job& job, const Samples& samples, View& view, Targets targets,
                     const Holdout& plan) {
  const FoldList folds = plan.folds(kMostTested, kMostTested);
  require(folds.tested.size() >= 2, "cv must test at least 2 rows of positive weight, got ",
          folds.tested.size());
  const RowArray shares = as_vector(targets.evenly(folds.tested).weights).transpose();

  Family::prepare(view, samples, targets);
  std::vector<Trial> trials;
  trials.push_back(try_family(job, samples, view, targets, plan, folds, shares));
  const Index components = trials[0].components;
  const StackWeights weights = weigh_trials(job, std::move(trials), folds, shares);

  const Family family(job, {samples, view, targets}, components);
  std::vector<std::shared_ptr<Member>> members;
  add_members(family, weights.families[0], members);
  if (members.back() == family.global) {
    // Some local fit must describe the queries.
    family.locals[0]->candidates = {{kUsualLocality, weights.families[0].global_count, 0}};
    members.push_back(family.locals[0]);
  }

  Predictor predictor{Stack(std::move(targets), std::move(members)), {}, {}};
  const Stack& stack = predictor.stack;
  const Context context(samples, view, stack.targets());
  predictor.domain =
      Domain::measure(job, stack.lead().source(context), stack.lead_fit(), plan, folds.tested);
  predictor.errors.emplace(job, context, folds.tested, shares, weights.cross_fit);
  return predictor;
}

}  // namespace

std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution) {
  const Index tested = std::min(samples.size(), kMostTested);
  Job job(execution,
          samples.outputs() * (Family::work(std::min(cv.folds, tested), tested) + 2 * tested));
  std::vector<Targets> targets;
  std::vector<Holdout> plans;
  for (Index j = 0; j < samples.outputs(); ++j) {
    plans.emplace_back(samples, targets.emplace_back(samples, std::vector{j}, true),
                       Holdout::Layout::kContiguous, cv);
  }

  std::vector<View> views;
  views.emplace_back(samples,
                     options.scale ? *options.scale : needs_scaling(job, samples, targets, plans));
  std::vector<Predictor> predictors;
  predictors.reserve(plans.size());
  for (Index j = 0; j < samples.outputs(); ++j) {
    predictors.push_back(fit_output(job, samples, views[0], std::move(targets[j]), plans[j]));
  }
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(views), std::move(predictors));
}

}  // namespace localdr
