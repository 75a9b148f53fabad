#include <algorithm>
#include <utility>

#include "regression/classes/class_search.hpp"
#include "regression/estimators/fitting.hpp"
#include "regression/rows/arrangement.hpp"
#include "regression/stack/global_member.hpp"
#include "regression/stack/local_member.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/metrics.hpp"
#include "regression/tuning/view_choice.hpp"

namespace localdr {
namespace {

// Fewer rows are tested if their neighbourhoods would hold more values than this in all.
constexpr Index kTestedValues = 2'400'000'000;
constexpr Index kFewestTested = 32;
// On most spectra the two errors differ only by the luck of the folds, which must not decide.
constexpr double kWorthNotScaling = 0.8;

Index tested_count(const LocalOptions& options, const Samples& samples) {
  const Index rows = samples.size();
  const Index values = std::min(options.n_neighbors.value_or(rows), rows) * samples.inputs();
  return std::min(rows, std::clamp(kTestedValues / (values + 1), kFewestTested,
                                   traits_of(options.method).most_tested));
}

Locality locality_of(const LocalOptions& options) {
  // A matrix states the neighbourhood's size as well as its shape (the paper's equation 1).
  const bool own_width = options.kernel == Kernel::kGaussian && options.metric == Metric::kMatrix;
  return {options.n_neighbors, options.kernel,
          own_width ? options.bandwidth.value_or(1) : options.bandwidth};
}

// One predictor's outputs, and its global model if it has one.
struct OutputSet {
  Targets targets;
  Holdout plan;
  std::optional<GlobalChoice> global;
};

// Sets the parts' global models for the view that it returns.
View choose_view(Job& job, const Samples& samples, const LocalOptions& options, bool falls_back,
                 std::vector<OutputSet>& parts) {
  std::optional<View> best;
  double least = 0;
  for (const bool scale : {options.scale.value_or(true), false}) {
    View view(samples, scale, options.preprocess);
    if (!falls_back) return view;
    std::vector<GlobalChoice> globals;
    double error = 0;
    for (const OutputSet& part : parts)
      error +=
          globals
              .emplace_back(choose_global(job, view.set(samples, part.targets), options, part.plan))
              .error;
    if (best && !clearly_less(error, kWorthNotScaling * least)) break;
    for (Index i = 0; i < size_of(parts); ++i) parts[i].global = std::move(globals[i]);
    // Only the channels of a spectrum share one unit, so only they may do better unscaled.
    if (!scale || options.scale || traits_of(options.method).unitless_scores ||
        !is_curve(samples, view))
      return view;
    std::tie(best, least) = std::pair(std::move(view), error);
  }
  return std::move(*best);  // NOLINT(bugprone-unchecked-optional-access)
}

Predictor fit_predictor(Job& job, const Samples& samples, std::vector<View>& views,
                        const OutputSet& part, const LocalOptions& options, Index predictors,
                        std::optional<ClassModel>& classes) {
  const auto& [targets, plan, global] = part;
  const Context context(samples, views.back(), targets);
  // The global fits copy the rows, so they come before the index does.
  Embedding embedding = make_embedding(context.set, options);
  const LinearFit wide = global ? fit_global(context.set, options, {global->count}) : LinearFit();
  const auto local = std::make_shared<LocalMember>(context, std::move(embedding), options);
  if (global) local->fall_back_on({wide});
  local->candidates = {
      {locality_of(options), options.n_components.value_or(ComponentLimit().count), 1}};
  local->prepare(views.back(), samples, targets, true);
  std::vector<std::shared_ptr<Member>> members;
  members.emplace_back(local);

  const FitSource source = local->source(context);
  const Index tested = tested_count(options, samples);
  Candidate& candidate = local->candidates[0];
  std::optional<ClassChoice> choice;
  if (targets.are_classes()) {
    choice = choose_discriminant(job, source, local->fit(0),
                                 !options.n_components && !options.variance, plan);
    candidate.count = choice->count;
    // Only the diagnosis of a classifier uses it, so its count is not worth a search.
    if (options.extrapolation == Extrapolation::kFallback)
      local->fall_back_on({fit_global(context.set, options, local->fit(0).request.limit())});
  } else if (!options.n_components && !options.variance) {
    const auto [count, weight] =
        choose_local(job, source, locality_of(options), plan, tested, global ? &*global : nullptr);
    candidate = {candidate.locality, count, 1 - weight};
    if (global && weight > 0)
      members.push_back(std::make_shared<GlobalMember>(wide, global->count, weight));
  }
  for (const auto& member : members) member->view = size_of(views) - 1;
  Predictor predictor(Stack(targets, std::move(members)));
  predictor.domain =
      Domain::measure(job, source, local->fit(0), plan, plan.tested(tested), predictors);
  if (choice) {
    classes.emplace().sharpness = choice->sharpness;
    if (!choice->tested.empty())
      classes->calibration.emplace(samples, choice->tested, choice->probabilities,
                                   choice->distances);
  }
  if (global) predictor.stack.limit_trust(samples, views);
  return predictor;
}

}  // namespace

std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution) {
  const Index passes = options.n_components || options.variance ? 1 : 2;
  Job job(execution, passes * tested_count(options, samples) + cleaning_work(samples));
  // One of two indicators says it all, and one output takes the quickest paths.
  samples.indicators = samples.classes == 2 ? 1 : samples.classes;
  // A metric's matrix is for the columns as they are.
  const Layout layout = find_layout(samples, options.labels, options.wavelengths);
  arrange(samples, options.metric == Metric::kMatrix ? layout.as_given() : layout);
  Cleaned cleaned = clean(job, samples, options.outliers,
                          [&] { return std::vector{View(samples, true, options.preprocess)}; });
  require_logarithms(samples, options.preprocess);
  // Indicators share one unit, and scaling them would favour the rare classes.
  const bool scale_outputs = options.scale.value_or(true) && samples.classes == 0;
  std::vector<OutputSet> parts;
  for (const std::vector<Index>& columns : joint_outputs(samples)) {
    Targets targets(samples, columns, scale_outputs, options.half_life);
    Holdout plan(samples, cleaned.order, targets);
    parts.push_back({std::move(targets), std::move(plan), {}});
  }
  const bool falls_back = options.extrapolation == Extrapolation::kFallback && samples.classes == 0;
  std::vector<View> views;
  if (!options.preprocess.empty()) views.emplace_back(samples, options.scale.value_or(true));
  views.push_back(choose_view(job, samples, options, falls_back, parts));
  std::vector<Predictor> predictors;
  std::optional<ClassModel> classes;
  predictors.reserve(parts.size());
  for (const OutputSet& part : parts)
    predictors.push_back(
        fit_predictor(job, samples, views, part, options, size_of(parts), classes));
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(cleaned), std::move(views),
                                       std::move(predictors), std::move(classes));
}

}  // namespace localdr
