#include <algorithm>
#include <utility>

#include "regression/estimators/fitting.hpp"
#include "regression/stack/local_member.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/metrics.hpp"

namespace localdr {
namespace {

// Fewer rows are tested if their neighbourhoods would hold more values than this in all.
constexpr Index kTestedValues = 2'400'000'000;
constexpr Index kFewestTested = 32;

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

Predictor fit_predictor(Job& job, const Samples& samples, View& view, Targets targets,
                        const LocalOptions& options, const RowOrder& order, Index predictors,
                        const ClassSearch& search_classes) {
  const Holdout plan(samples, order, targets);
  const Context context(samples, view, targets);
  // The global fits copy the rows, so they come before the index does.
  Embedding embedding = make_embedding(context.set, options);
  std::optional<FallbackRule> fallback;
  const bool falls_back = options.extrapolation == Extrapolation::kFallback;
  std::optional<Index> global_count;
  if (falls_back && !search_classes) {
    global_count = choose_global_count(job, context.set, options, plan);
    fallback = {fit_global(context.set, options, {*global_count})};
  }

  const auto member = std::make_shared<LocalMember>(context, std::move(embedding), options);
  member->view = options.preprocess.empty() ? 0 : 1;
  if (fallback) member->fall_back_on(*fallback);
  member->candidates = {
      {locality_of(options), options.n_components.value_or(ComponentLimit().count), 1}};
  member->prepare(view, samples, targets, true);
  const FitSource source = member->source(context);
  const std::vector<Index> tested = plan.tested(tested_count(options, samples));
  if (search_classes) {
    member->candidates[0].count = search_classes(job, source, member->fit(0), plan);
    // Only the diagnosis of a classifier uses it, so its count is not worth a search.
    if (falls_back)
      member->fall_back_on({fit_global(context.set, options, member->fit(0).request.limit())});
  } else if (!options.n_components && !options.variance) {
    // In a series many queries are remote, and more components notice that sooner.
    member->candidates[0].count =
        choose_local_count(job, source, locality_of(options), plan, tested_count(options, samples),
                           order.is_series ? global_count : std::nullopt);
  }
  const Domain domain = Domain::measure(job, source, member->fit(0), plan, tested, predictors);
  return {Stack(std::move(targets), {member}), domain, {}, {}};
}

}  // namespace

std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution,
                                       const ClassSearch& search_classes) {
  const Index passes = options.n_components || options.variance ? 1 : 2;
  Job job(execution, passes * tested_count(options, samples) + cleaning_work(samples));
  samples.wavelengths = options.wavelengths;
  Cleaned cleaned = clean(job, samples, options.outliers,
                          search_classes ? OutputKind::kClasses : OutputKind::kQuantities,
                          [&] { return std::vector{View(samples, true, options.preprocess)}; });
  std::vector<View> views;
  views.emplace_back(samples, options.scale);
  if (!options.preprocess.empty()) views.emplace_back(samples, options.scale, options.preprocess);
  const std::vector<std::vector<Index>> outputs = joint_outputs(samples);
  // Indicators share one unit, and scaling them would favour the rare classes.
  const bool scale_outputs = options.scale && !search_classes;
  std::vector<Predictor> predictors;
  predictors.reserve(outputs.size());
  for (const std::vector<Index>& columns : outputs) {
    predictors.push_back(fit_predictor(job, samples, views.back(),
                                       {samples, columns, scale_outputs, options.half_life},
                                       options, cleaned.order, size_of(outputs), search_classes));
  }
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(cleaned), std::move(views),
                                       std::move(predictors));
}

}  // namespace localdr
