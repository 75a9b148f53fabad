#include <algorithm>
#include <utility>

#include "regression/estimators/fitting.hpp"
#include "regression/holdout/view_choice.hpp"
#include "regression/stack/family.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// Every row gets a held-out prediction up to this many. Further folds are merged.
constexpr Index kMostTested = 5000;
constexpr Index kMostFolds = 600;
constexpr Index kMostForDomain = 1000;
// No row has more than this share in the weights and the intervals, so that they rest on many.
constexpr double kLargestShare = 0.02;

RowArray capped_shares(const std::vector<double>& weights) {
  std::vector<double> rising = weights;
  std::sort(rising.begin(), rising.end());
  const double most = std::max(kLargestShare, 2 / static_cast<double>(weights.size()));
  // The cap is the largest weight that would have no more than its share if heavier ones were cut.
  double cap = rising.front();
  double lighter = 0;
  for (Index i = 0; i < size_of(rising); ++i) {
    if (rising[i] <= most * (lighter + static_cast<double>(size_of(rising) - i) * rising[i]))
      cap = rising[i];
    lighter += rising[i];
  }
  const RowArray shares = as_vector(weights).transpose().array().min(cap > 0 ? cap : 1);
  return shares / shares.sum();
}

// The members whose candidates have weight. The local ones get their fallback. The first family
// keeps a local member in any case, to describe the queries.
std::vector<std::shared_ptr<Member>> weighted_members(const Family& family,
                                                      const FamilyWeights& chosen, bool first) {
  for (const auto& local : family.locals) {
    local->fallback = {family.global->fit(chosen.global_count), chosen.remoteness_limit, false};
  }
  std::vector<std::shared_ptr<Member>> kept;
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
  if (first && (kept.empty() || kept.back() == family.global)) {
    family.locals[0]->candidates = {{kUsualLocality, chosen.global_count, 0}};
    kept.push_back(family.locals[0]);
  }
  return kept;
}

// Outputs share the views that they have in common.
Index place_among(std::vector<View>& views, View view) {
  const auto same = std::find_if(views.begin(), views.end(),
                                 [&](const View& other) { return view.sees_as(other); });
  const Index place = same - views.begin();
  if (same == views.end()) {
    views.push_back(std::move(view));
  } else {
    *same = std::move(view);
  }
  return place;
}

Predictor fit_output(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                     Targets targets, const Holdout& plan, std::vector<View>& views) {
  const FoldList folds = plan.folds(kMostFolds, kMostTested);
  require(folds.tested.size() >= 2,
          "cv must test at least 2 rows of positive weight that have a value in column ",
          targets.columns[0], " of y, got ", folds.tested.size());
  const RowArray shares = capped_shares(targets.evenly(folds.tested).weights);

  Contest contest(shares, folds);
  for (Proposal& proposal : proposals) {
    if (!proposal.is_focused()) Family::prepare(proposal.view, samples, targets, proposal.breadth);
    contest.enter(try_family(job, samples, proposal, targets, plan, folds, shares));
  }
  const StackWeights weights = contest.decide(job);

  std::vector<std::shared_ptr<Member>> members;
  for (Index f = 0; f < size_of(proposals); ++f) {
    const FamilyWeights& chosen = weights.families[f];
    if (f > 0 && chosen.weights.sum() == 0) continue;
    const Index view =
        place_among(views, proposals[f].is_focused() ? proposals[f].focused(samples, targets)
                                                     : std::move(proposals[f].view));
    const Family family(job, {samples, views[view], targets}, chosen.components,
                        proposals[f].breadth);
    for (const auto& member : weighted_members(family, chosen, f == 0))
      members.emplace_back(member)->view = view;
  }

  Predictor predictor{Stack(std::move(targets), std::move(members)), {}, {}, {}};
  const Stack& stack = predictor.stack;
  const Context context(samples, views[stack.lead().view], stack.targets());
  predictor.domain =
      Domain::measure(job, stack.lead().source(context), stack.lead_fit(), plan,
                      spread_sample(folds.tested, kMostForDomain), samples.outputs());
  predictor.errors.emplace(job, context, folds.tested, shares, weights.cross_fit);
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
  const Index tested = std::min(samples.size(), kMostTested);
  const Index folds = std::min(cv.folds, tested);
  Job job(execution,
          samples.outputs() * (Family::work(folds, tested) + 2 * tested) + cleaning_work(samples));
  Cleaned cleaned = clean(job, samples, options.outliers, OutputKind::kQuantities, [&] {
    return is_spectral() ? screening_views(samples) : std::vector{View(samples, true, steps)};
  });
  const bool spectral = is_spectral();
  if (spectral)
    job.expect(samples.outputs() * (spectral_work(folds, tested) - Family::work(folds, tested)));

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
                 : std::vector{Proposal{View(samples, scale, steps)}};
    predictors.push_back(
        fit_output(job, samples, std::move(proposals), std::move(targets[j]), plans[j], views));
  }
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(cleaned), std::move(views),
                                       std::move(predictors));
}

}  // namespace localdr
