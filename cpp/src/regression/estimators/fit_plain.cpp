#include <algorithm>
#include <numeric>
#include <utility>

#include "regression/estimators/fitting.hpp"
#include "regression/holdout/count_search.hpp"
#include "regression/stack/metrics.hpp"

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
                        const LocalOptions& options) {
  const Holdout plan(samples, targets, Holdout::Layout::kDealt);
  const Context context(samples, view, targets);
  // The global fits copy the rows, so they come before the index does.
  Embedding embedding = make_embedding(context.set, options);
  std::optional<FallbackRule> fallback;
  if (options.extrapolation == Extrapolation::kFallback)
    fallback = {fit_global(job, context.set, options, plan)};

  const auto member = std::make_shared<LocalMember>(context, std::move(embedding), options);
  member->fallback = std::move(fallback);
  member->candidates = {
      {locality_of(options), options.n_components.value_or(ComponentLimit().count), 1}};
  member->prepare(view, samples, targets, true);
  const FitSource source = member->source(context);
  const std::vector<Index> tested = plan.tested(tested_count(options, samples));
  if (!options.n_components && !options.variance) {
    member->candidates[0].count =
        choose_local_count(job, source, locality_of(options), plan, tested);
  }
  const Domain domain = Domain::measure(job, source, member->fit(0), plan, tested);
  return {Stack(std::move(targets), {member}), domain, {}};
}

}  // namespace

std::shared_ptr<FittedModel> fit_plain(Samples samples, const LocalOptions& options,
                                       const Execution& execution) {
  const Index passes = options.n_components || options.variance ? 1 : 2;
  Job job(execution, passes * tested_count(options, samples));
  std::vector<View> views;
  views.emplace_back(samples, options.scale);
  std::vector<Index> columns(samples.outputs());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<Predictor> predictors;
  predictors.push_back(fit_predictor(
      job, samples, views[0], {samples, columns, options.scale, options.half_life}, options));
  job.finish();
  return std::make_shared<FittedModel>(std::move(samples), std::move(views), std::move(predictors));
}

}  // namespace localdr
