#include <algorithm>
#include <utility>

#include "regression/estimators/fitting.hpp"
#include "regression/tuning/family.hpp"
#include "regression/tuning/stacking.hpp"
#include "regression/tuning/view_choice.hpp"

namespace localdr {
namespace {

constexpr Index kMostForDomain = 1000;

Predictor fit_output(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                     const Targets& targets, const Holdout& plan, std::vector<View>& views) {
  const TestedRows tested(targets, plan);
  Stacking stacking = choose_members(job, samples, std::move(proposals), tested, views);
  Predictor predictor{Stack(targets, std::move(stacking.members)), {}, {}, {}};
  predictor.stack.limit_trust(samples, views);
  const Stack& stack = predictor.stack;
  const Context context(samples, views[stack.lead().view], stack.targets());
  predictor.domain =
      Domain::measure(job, stack.lead().source(context), stack.lead_fit(), plan,
                      spread_sample(tested.folds.tested, kMostForDomain), samples.outputs());
  predictor.errors.emplace(job, context, tested.folds.tested, tested.shares, stacking.cross_fit);
  return predictor;
}

}  // namespace

std::shared_ptr<FittedModel> fit_stacked(Samples samples, const AutoOptions& options,
                                         const CrossValidation& cv, const Execution& execution,
                                         bool again) {
  samples.wavelengths = options.wavelengths;
  const std::vector<Step> steps = options.preprocess.value_or(std::vector<Step>());
  const auto is_spectral = [&] {
    return !options.preprocess && is_curve(samples, View(samples, false));
  };
  const Index tested = std::min(samples.size(), TestedRows::kMost);
  const Index folds = std::min(cv.folds, tested);
  Job job(execution, samples.outputs() * (Family::work(folds, tested, {false, true}) + 2 * tested) +
                         cleaning_work(samples));
  Cleaned cleaned = clean(job, samples, options.outliers, OutputKind::kQuantities, [&] {
    return is_spectral() ? screening_views(samples) : std::vector{View(samples, true, steps)};
  });
  const bool curves = is_curve(samples, View(samples, false));
  const bool spectral = curves && !options.preprocess;
  if (spectral)
    job.expect(samples.outputs() *
               (spectral_work(folds, tested) - Family::work(folds, tested, {})));

  // Stretches of rows also show drift that is too slow to make a series.
  cleaned.order.is_series = !cleaned.order.is_sorted;
  if (again) cleaned.order.largest_group = 2 * samples.size() / 3;
  std::vector<Targets> targets;
  std::vector<Holdout> plans;
  plans.reserve(samples.outputs());
  for (Index j = 0; j < samples.outputs(); ++j) {
    plans.emplace_back(samples, cleaned.order, targets.emplace_back(samples, std::vector{j}, true),
                       cv);
  }
  const bool scale = options.scale
                         ? *options.scale
                         : !spectral && needs_scaling(job, samples, steps, targets, plans);
  std::vector<View> views;
  views.emplace_back(samples, scale);
  std::vector<Predictor> predictors;
  predictors.reserve(plans.size());
  for (Index j = 0; j < samples.outputs(); ++j) {
    std::vector<Proposal> proposals =
        spectral ? spectral_proposals(job, samples, options.scale, targets[j], plans[j])
                 : std::vector{Proposal{View(samples, scale, steps),
                                        {false, needs_kernels(targets[j], curves)}}};
    predictors.push_back(
        fit_output(job, samples, std::move(proposals), targets[j], plans[j], views));
  }
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(cleaned), std::move(views),
                                       std::move(predictors));
}

}  // namespace localdr
