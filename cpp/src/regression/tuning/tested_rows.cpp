#include "regression/tuning/tested_rows.hpp"

#include <algorithm>

#include "support/validation.hpp"

namespace localdr {
namespace {

// Further folds are merged.
constexpr Index kMostFolds = 600;
constexpr Index kMostParts = 10;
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

std::vector<Index> cut_into_parts(const FoldList& list) {
  const Index folds = size_of(list.folds);
  std::vector<Index> parts;
  for (Index f = 0; f < folds; ++f) {
    const Index size = size_of(list.folds[f].tested);
    for (Index i = 0; i < size; ++i) {
      parts.push_back(folds > 1 ? f * std::min(folds, kMostParts) / folds
                                : i * std::min(size, kMostParts) / size);
    }
  }
  return parts;
}

}  // namespace

TestedRows::TestedRows(const Targets& targets, const Holdout& plan)
    : targets(targets),
      plan(plan),
      folds(plan.folds(kMostFolds, kMost)),
      parts(cut_into_parts(folds)) {
  require(folds.tested.size() >= 2,
          "cv must test at least 2 rows of positive weight that have a value in column ",
          targets.columns[0], " of y, got ", folds.tested.size());
  shares = capped_shares(targets.evenly(folds.tested).weights);
}

}  // namespace localdr
