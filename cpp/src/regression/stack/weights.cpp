#include "regression/stack/weights.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/convex_weights.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// A few hundred errors cannot rank near-equal candidates, so the weights spread over them.
constexpr double kStackRidge = 0.3;
// Huber's loss, so that a few outliers do not choose the members: it is linear beyond this multiple
// of the median error, which is 1.5 standard deviations of a normal one.
constexpr double kHuberMedians = 2.2;
constexpr int kReweightings = 2;
// In scaled units, where y varies by about 1.
constexpr double kRoundingError = 1e-11;
// Falling back costs more the more the local models gain over the global one. So the limit of
// remoteness starts here and grows with the square of the ratio of their squared errors.
constexpr double kLeastLimit = 8;
constexpr double kMostLimit = 256;

constexpr Index kMostParts = 10;

// The row from `begin` to before `end` with the least mean square, and that value. Rounding does
// not favour a later row.
std::pair<Index, double> best_row(const Table& errors, Index begin, Index end,
                                  const RowArray& shares) {
  constexpr double kClearlyLess = 1 - 1e-6;
  std::pair<Index, double> best;
  for (Index i = begin; i < end; ++i) {
    const double error = (errors.row(i).square() * shares).sum() + kRoundingError * kRoundingError;
    if (i == begin || error < kClearlyLess * best.second) best = {i, error};
  }
  return best;
}

// Chooses the family's fallback, and appends the errors of its best global candidate and of its
// local ones after that fallback.
FamilyWeights add_contenders(const Trial& trial, const RowArray& shares, Table& errors) {
  const Index candidates = trial.errors.rows();
  const auto [best, global_error] = best_row(trial.errors, 0, trial.components, shares);
  const double gain =
      global_error / best_row(trial.errors, trial.components, candidates, shares).second;
  const double limit = std::clamp(kLeastLimit * gain * gain, kLeastLimit, kMostLimit);

  Index row = errors.rows();
  errors.resize(row + 1 + candidates - trial.components, errors.cols());
  errors.row(row++) = trial.errors.row(best);
  for (Index c = trial.components; c < candidates; ++c, ++row) {
    for (Index i = 0; i < errors.cols(); ++i) {
      const double share = local_share(trial.remoteness(c, i), limit);
      errors(row, i) = share * trial.errors(c, i) + (1 - share) * trial.errors(best, i);
    }
  }
  return {best + 1, limit, RowArray::Zero(candidates)};
}

// A part holds whole folds, unless there is only one.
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

RowArray combined(const RowArray& weights, const Table& errors) {
  Table sum(1, errors.cols());
  combine_rows(weights.data(), errors, errors.rows(), sum.data());
  return sum.row();
}

RowArray robust_weights(const Table& errors, const RowArray& row_weights) {
  // An exact candidate needs no others, which would only make predictions slower.
  if ((errors.row(0) == 0).all()) return Vector::Unit(errors.rows(), 0).transpose();
  Table weighted(errors.rows(), errors.cols());
  RowArray shares = row_weights;
  for (int round = 0;; ++round) {
    const RowArray roots = (shares / shares.sum()).sqrt();
    for (Index i = 0; i < errors.rows(); ++i) weighted.row(i) = errors.row(i) * roots;
    RowArray weights = convex_weights(weighted, kStackRidge, kRoundingError);
    if (round == kReweightings) return weights;

    const RowArray sizes = combined(weights, errors).abs();
    std::vector<double> counted;
    for (Index i = 0; i < sizes.size(); ++i) {
      if (row_weights[i] > 0 && sizes[i] > kRoundingError) counted.push_back(sizes[i]);
    }
    if (counted.empty()) return weights;
    const double limit = kHuberMedians * quantile(counted, 0.5);
    shares = row_weights * limit / sizes.max(limit);
  }
}

void cross_fit_part(const Table& errors, RowArray shares, Index part, CrossFit& cross_fit) {
  // The other parts keep some weight even if this one held nearly all of it.
  shares = shares.max(std::numeric_limits<double>::min() * 1e100);
  const auto [first, last] = std::equal_range(cross_fit.parts.begin(), cross_fit.parts.end(), part);
  const Index begin = first - cross_fit.parts.begin();
  shares.segment(begin, last - first).setZero();
  const RowArray weights = robust_weights(errors, shares / shares.sum());
  for (Index i = begin; i < begin + (last - first); ++i) {
    const auto column = errors.matrix().col(i).transpose().array();
    cross_fit.errors[i] = (weights * column).sum();
    cross_fit.spreads[i] = std::sqrt((weights * (column - cross_fit.errors[i]).square()).sum());
  }
}

}  // namespace

StackWeights weigh_trials(Job& job, std::vector<Trial> trials, const FoldList& folds,
                          const RowArray& shares) {
  const Index tested = shares.size();
  StackWeights result{{}, {cut_into_parts(folds), Vector(tested), Vector(tested)}};
  Table errors(0, tested);
  for (Trial& trial : trials) {
    result.families.push_back(add_contenders(trial, shares, errors));
    trial.errors = trial.remoteness = {};
  }

  const Index parts = result.cross_fit.parts.back() + 1;
  RowArray weights;
  const auto fit_part = [&](Index part, Index /*end*/) {
    if (part < parts) return cross_fit_part(errors, shares, part, result.cross_fit);
    weights = robust_weights(errors, shares);
  };
  parallel_for(job, parts + 1, 1, [&] { return fit_part; });

  Index row = 0;
  for (Index f = 0; f < size_of(trials); ++f) {
    FamilyWeights& family = result.families[f];
    const Index locals = family.weights.size() - trials[f].components;
    family.weights[family.global_count - 1] = weights[row];
    family.weights.tail(locals) = weights.segment(row + 1, locals);
    row += 1 + locals;
  }
  return result;
}

}  // namespace localdr
