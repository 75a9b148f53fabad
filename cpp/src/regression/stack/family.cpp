#include "regression/stack/family.hpp"

#include <algorithm>

#include "regression/holdout/count_search.hpp"
#include "regression/stack/metrics.hpp"

namespace localdr {
namespace {

// A sharp kernel on few rows follows curvature, and `LWPLS`'s own default averages out noise.
// Further sizes, metrics and all-row kernels did not lower the error on the sets in the benchmarks.
constexpr Locality kTight{30, Kernel::kLesnoff, 1.0};
constexpr Locality kBroad{240, Kernel::kTricube, {}};
constexpr Index kFewDirections = 6;
constexpr Index kManyDirections = 20;

}  // namespace

void Family::prepare(View& view, const Samples& samples, const Targets& targets, Breadth breadth) {
  view.prepare_search(samples);
  for (const Locality& locality : {kTight, kUsualLocality, kBroad}) {
    if (breadth == Breadth::kFull || locality == kUsualLocality)
      view.prepare_shortcut(view.set(samples, targets), locality.n_neighbors);
  }
}

Index Family::work(Index folds, Index tested, Breadth breadth) {
  if (breadth == Breadth::kNarrow) return 2 * tested;
  constexpr Index kMembers = 5;
  return kMembers * tested + (folds + 1) * std::min(tested, kSlopeSamples);
}

Family::Family(Job& job, const Context& context, Index components, Breadth breadth) {
  const Scaling& scaling = context.set.x_scaling;
  DirectSolver solver(context.set, {});
  solver.prepare(global_rows(context.set.targets), {std::max(components, kManyDirections)});
  global = std::make_shared<GlobalMember>(solver, components);

  const auto add = [&](StackMetric metric, Index directions, Embedding embedding,
                       std::initializer_list<Locality> localities) {
    LocalMember& member = *locals.emplace_back(
        std::make_shared<LocalMember>(context, std::move(embedding), ModelOptions()));
    member.metric = metric;
    member.metric_components = directions;
    for (const Locality& locality : localities) {
      for (Index count = 1; count <= components; ++count)
        member.candidates.push_back({locality, count, 0});
    }
  };
  if (breadth == Breadth::kNarrow) {
    add(StackMetric::kEuclidean, 0, Embedding::euclidean(scaling), {kUsualLocality});
    return;
  }
  add(StackMetric::kEuclidean, 0, Embedding::euclidean(scaling), {kTight, kUsualLocality, kBroad});
  for (const Index directions : {kFewDirections, kManyDirections}) {
    add(StackMetric::kPls, directions,
        Embedding::linear(scaling,
                          standardized_scores(solver.latent_model(directions), directions)),
        {kTight, kUsualLocality});
  }
  add(StackMetric::kSlopes, kManyDirections,
      Embedding::linear(scaling, slope_map(job, context.euclidean(), kManyDirections)),
      {kTight, kUsualLocality});
}

std::vector<std::shared_ptr<Member>> Family::members() const {
  std::vector<std::shared_ptr<Member>> all{global};
  all.insert(all.end(), locals.begin(), locals.end());
  return all;
}

}  // namespace localdr
