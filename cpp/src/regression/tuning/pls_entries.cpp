#include "regression/tuning/pls_entries.hpp"

#include <utility>

#include "regression/stack/global_member.hpp"
#include "regression/stack/local_member.hpp"
#include "regression/tuning/metrics.hpp"

namespace localdr {
namespace {

// A sharp kernel on few rows follows curvature, and `LWPLS`'s own default averages out noise.
// Further sizes, metrics and all-row kernels did not lower the error on the sets in the benchmarks.
constexpr Locality kTight{30, Kernel::kLesnoff, 1.0};
constexpr Locality kBroad{240, Kernel::kTricube, {}};
constexpr Index kFewDirections = 6;

}  // namespace

void enter_global_pls(Family& family) {
  family.add([&] {
    std::map<Index, LinearFit> fits;
    for (Index count = 1; count <= family.components; ++count)
      fits[count] = family.global_pls.linear(family.context.set, count);
    return std::make_shared<GlobalMember>(std::move(fits));
  });
}

void enter_local_pls(Family& family) {
  const Scaling& scaling = family.context.set.x_scaling;
  const auto add = [&](StackMetric metric, Index directions, const std::function<Table()>& map,
                       std::initializer_list<Locality> localities) {
    family.add([&] {
      auto member = std::make_shared<LocalMember>(
          family.context, map ? Embedding::linear(scaling, map()) : Embedding::euclidean(scaling),
          ModelOptions());
      member->metric = metric;
      member->metric_components = directions;
      for (const Locality& locality : localities) {
        for (Index count = 1; count <= family.components; ++count)
          member->candidates.push_back({locality, count, 0});
      }
      return member;
    });
  };
  if (family.breadth.is_narrow) return add(StackMetric::kEuclidean, 0, {}, {kUsualLocality});
  add(StackMetric::kEuclidean, 0, {}, {kTight, kUsualLocality, kBroad});
  for (const Index directions : {kFewDirections, Family::kMostDirections}) {
    const auto scores = [&] { return standardized_scores(family.global_pls.model(), directions); };
    add(StackMetric::kPls, directions, scores, {kTight, kUsualLocality});
  }
  const auto slopes = [&] {
    return slope_map(family.job, family.context.euclidean(), Family::kMostDirections);
  };
  add(StackMetric::kSlopes, Family::kMostDirections, slopes, {kTight, kUsualLocality});
}

std::shared_ptr<Member> weightless_lead(const Context& context, Index components) {
  auto lead = std::make_shared<LocalMember>(context, Embedding::euclidean(context.set.x_scaling),
                                            ModelOptions());
  lead->candidates = {{kUsualLocality, components, 0}};
  return lead;
}

void prepare_for_members(View& view, const Samples& samples, const Targets& targets,
                         Breadth breadth, Index queries) {
  view.prepare_search(samples);
  // Storing takes one product for each pair of rows, and doing without one for each pair of
  // neighbours at every query.
  const Index neighbors = kUsualLocality.n_neighbors.value_or(0);
  if (samples.end() * samples.end() > queries * neighbors * neighbors) return;
  for (const Locality& locality : {kTight, kUsualLocality, kBroad}) {
    if (!breadth.is_narrow || locality == kUsualLocality)
      view.prepare_shortcut(view.set(samples, targets), locality.n_neighbors);
  }
}

}  // namespace localdr
