#include "regression/upkeep/levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/order_statistics.hpp"
#include "support/robust.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// A drift's level is the median of at least this many errors. A median keeps a step sharp.
constexpr Index kErrorsInLevel = 21;
// The variance of a median, over that of a mean.
constexpr double kMedianVariance = 1.6;

// By the first row of each batch: the running median of the errors outside any regime, shrunk
// towards 0 by the share of its variance that noise explains.
std::map<Index, double> levels_of_batches(const std::vector<Score>& scores) {
  std::vector<double> errors;
  std::map<Index, std::pair<Index, Index>> spans;
  for (const Score& score : scores) {
    if (score.in_regime > 0.5) continue;
    const Index place = size_of(errors);
    spans.try_emplace(score.batch, place, place).first->second.second = place + 1;
    errors.push_back(score.settled_error);
  }
  const Index n = size_of(errors);
  std::map<Index, double> levels;
  std::vector<double> residuals;
  double squares = 0;
  double chance = 0;
  for (const auto& [batch, span] : spans) {
    const Index count = span.second - span.first;
    const Index reach = std::max<Index>(kErrorsInLevel - count, 0) / 2;
    const double level = levels[batch] =
        quantile({errors.begin() + std::max<Index>(span.first - reach, 0),
                  errors.begin() + std::min(span.second + reach, n)},
                 0.5);
    for (Index i = span.first; i < span.second; ++i)
      residuals.push_back(std::abs(errors[i] - level));
    squares += static_cast<double>(count) * level * level;
    chance += kMedianVariance * static_cast<double>(count) / static_cast<double>(count + 2 * reach);
  }
  if (levels.empty()) return levels;
  chance *= std::pow(robust_scale(residuals), 2);
  for (auto& [batch, level] : levels) level *= squares > chance ? 1 - chance / squares : 0;
  return levels;
}

// Whether the levels explain the errors clearly better than the added rows did. The drift then
// shows in no input, and old and new rows contradict each other.
bool is_unlearnt(const std::vector<Score>& scores, const std::map<Index, double>& levels) {
  double gain = 0;
  double variance = 0;
  for (const Score& score : scores) {
    const auto level = levels.find(score.batch);
    if (level == levels.end() || score.in_regime > 0.5) continue;
    const double own =
        score.weight * (std::abs(score.error) - std::abs(score.settled_error - level->second));
    gain += own;
    variance += own * own;
  }
  return gain > 2 * std::sqrt(variance);
}

}  // namespace

Levels level_references(const FittedModel& model, Samples& all) {
  Levels present(all.outputs());
  for (const Predictor& predictor : model.predictors()) {
    if (!predictor.drift) continue;
    const std::map<Index, double> levels = levels_of_batches(predictor.drift->scores());
    if (!is_unlearnt(predictor.drift->scores(), levels)) continue;
    const Targets& targets = predictor.stack.targets();
    const Index output = targets.columns[0];
    const double now = levels.rbegin()->second;
    present[output] = now;
    const Index last_settled = model.samples().arrivals[model.settled_end() - 1];
    for (Index row = 0; row < all.end(); ++row) {
      const auto after = levels.upper_bound(all.arrivals[row]);
      const double level = all.arrivals[row] <= last_settled ? 0
                           : after == levels.begin()         ? after->second
                                                             : std::prev(after)->second;
      double& y = all.y.row(row)[output];
      const double corrected = y + (now - level) * targets.scaling.units()[0];
      if (std::abs(corrected) <= kLargestValue) y = corrected;
    }
  }
  return present;
}

void carry_over(const FittedModel& earlier, const Levels& levels, FittedModel& fresh) {
  for (Predictor& predictor : fresh.predictors()) {
    if (!predictor.errors) continue;
    const Targets& targets = predictor.stack.targets();
    const Predictor& old = earlier.predictor_of(targets.columns[0]).first;
    if (!old.drift) continue;
    const double factor = old.stack.targets().scaling.units()[0] * targets.scaling.factors()(0, 0);
    predictor.drift.emplace(old.drift->general().settled_anew(predictor.held_out(), factor,
                                                              levels[targets.columns[0]]));
  }
}

}  // namespace localdr
