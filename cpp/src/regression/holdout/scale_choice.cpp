#include "regression/holdout/scale_choice.hpp"

#include <algorithm>

#include "regression/holdout/count_search.hpp"
#include "regression/stack/view.hpp"

namespace localdr {
namespace {

constexpr Index kFewestChannels = 16;
constexpr double kLeastSmoothness = 0.8;
// On spectra the two errors are alike. A much larger one means that the units differ after all.
constexpr double kToleratedErrorRatio = 1.5;
constexpr Index kScaleChoiceRows = 1000;
constexpr Index kScaleChoiceFolds = 10;
constexpr Index kScaleChoiceComponents = 20;

// Σ cov(column, next column) / Σ var(column). It nears 1 only if neighbouring columns are both
// correlated and of one size.
double smoothness(const TrainingSet& set) {
  std::vector<Index> varying;
  for (Index j = 0; j < set.inputs(); ++j) {
    if (set.x_scaling.varies(j)) varying.push_back(j);
  }
  if (static_cast<Index>(varying.size()) < kFewestChannels) return 0;
  WeightedBlock block;
  BlockCenter center;
  set.gather(set.targets.evenly(spread_sample(set.targets.present_rows(), kScaleChoiceRows)), block,
             center);
  double covariance = 0;
  for (Index i = 0; i < block.x.rows(); ++i) {
    for (std::size_t j = 1; j < varying.size(); ++j) {
      covariance += block.x(i, varying[j - 1]) * block.x(i, varying[j]);
    }
  }
  return covariance / block.input_variance();
}

double global_error(Job& job, const TrainingSet& set, const Holdout& plan) {
  std::vector<Index> counts;
  for (Index count = 2; count <= kScaleChoiceComponents; count += 2) counts.push_back(count);
  const std::vector<double> errors =
      global_errors(job, set, {}, plan, counts, kScaleChoiceFolds, kScaleChoiceRows);
  return *std::min_element(errors.begin(), errors.end());
}

}  // namespace

bool needs_scaling(Job& job, const Samples& samples, const std::vector<Targets>& targets,
                   const std::vector<Holdout>& plans) {
  const View unscaled(samples, false);
  if (!(smoothness(unscaled.set(samples, targets.front())) >= kLeastSmoothness)) return true;
  const View scaled(samples, true);
  double unscaled_error = 0;
  double scaled_error = 0;
  for (std::size_t j = 0; j < targets.size(); ++j) {
    unscaled_error += global_error(job, unscaled.set(samples, targets[j]), plans[j]);
    scaled_error += global_error(job, scaled.set(samples, targets[j]), plans[j]);
  }
  return unscaled_error > kToleratedErrorRatio * scaled_error;
}

}  // namespace localdr
