#include "regression/tuning/kernel_entries.hpp"

#include <optional>

#include "regression/stack/kernel_member.hpp"
#include "regression/tuning/learnt_metric.hpp"

namespace localdr {
namespace {

// With one column for the query and one for y, they fill whole vectors of the kernels.
constexpr Index kKernelNeighbors = 94;
constexpr KernelMember::Setting kSettings[] = {
    {KernelShape::kLaplace, 0.001}, {KernelShape::kLaplace, 0.1},  {KernelShape::kLaplace, 1},
    {KernelShape::kMatern, 0.0001}, {KernelShape::kMatern, 0.003}, {KernelShape::kMatern, 0.1}};
// More rounds leave fewer directions.
constexpr Index kRoundsTried[] = {2, 4};

}  // namespace

void enter_kernels(Family& family) {
  if (!family.breadth.has_kernels) return;
  std::optional<LearntMetrics> metrics;
  const auto add = [&](StackMetric metric, Index rounds) {
    family.add([&] {
      if (!metrics) metrics.emplace(family.context.set);
      const Table map = metrics->map_after(rounds, metric == StackMetric::kRelevance);
      auto member = std::make_shared<KernelMember>(
          family.context, Embedding::linear(family.context.set.x_scaling, map), kKernelNeighbors,
          std::vector(std::begin(kSettings), std::end(kSettings)));
      member->metric = metric;
      member->metric_components = rounds > 0 ? map.rows() : 0;
      return member;
    });
  };
  add(StackMetric::kEuclidean, 0);
  for (const StackMetric metric : {StackMetric::kGradients, StackMetric::kRelevance}) {
    for (const Index rounds : kRoundsTried) add(metric, rounds);
  }
}

}  // namespace localdr
