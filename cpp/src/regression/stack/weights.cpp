#include "regression/stack/weights.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/convex_weights.hpp"
#include "regression/engine/fallback.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// A few hundred errors cannot rank near-equal candidates, so the weights spread over them.
constexpr double kStackRidge = 0.3;
// Under drift, local fits lose more than held-out rows show, and more than global ones do. So they
// are all charged one further error, of up to this share of their own. It sets in once the parts'
// mean errors vary this many times as much as chance would make them.
constexpr double kUnseenLocalError = 0.6;
constexpr double kDriftOverChance = 4;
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
// A fit with less weight than this is not worth its time at every query.
constexpr double kNegligibleFit = 0.02;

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

// The square of each part's mean error over what chance would make it, averaged over the parts.
double drift_of(const ConstRow& errors, const RowArray& shares, const std::vector<Index>& parts) {
  RowArray sums = RowArray::Zero(parts.back() + 1);
  RowArray chance = sums + kRoundingError * kRoundingError;
  const double variance = (errors.square() * shares).sum();
  for (Index i = 0; i < errors.size(); ++i) {
    sums[parts[i]] += shares[i] * errors[i];
    chance[parts[i]] += shares[i] * shares[i] * variance;
  }
  return (sums.square() / chance).mean();
}

RowArray combined(const RowArray& weights, const Table& errors) {
  Table sum(1, errors.cols());
  combine_rows(weights.data(), errors, errors.rows(), sum.data());
  return sum.row();
}

// Candidates that differ only in their counts are consecutive, and come from one fit.
RowArray without_negligible_fits(RowArray weights, const std::vector<FamilyWeights>& families) {
  const double least = std::min(kNegligibleFit, weights.maxCoeff());
  Index first = 0;
  for (const FamilyWeights& family : families) {
    for (const Index end = first + family.weights.size(); first < end; first += family.components) {
      auto fit = weights.segment(first, family.components);
      if (fit.sum() < least) fit.setZero();
    }
  }
  return weights / weights.sum();
}

}  // namespace

Contest::Contest(RowArray shares, const FoldList& folds)
    : shares_(std::move(shares)), parts_(cut_into_parts(folds)), errors_(0, shares_.size()) {}

void Contest::enter(const Trial& trial) {
  const Index candidates = trial.errors.rows();
  const auto [best, global_error] = best_row(trial.errors, 0, trial.components, shares_);
  const double gain =
      global_error / best_row(trial.errors, trial.components, candidates, shares_).second;
  const double limit = std::clamp(kLeastLimit * gain * gain, kLeastLimit, kMostLimit);
  if (families_.empty()) {
    const double drift = drift_of(trial.errors.row(best), shares_, parts_);
    unseen_error_ = kUnseenLocalError * (1 - kDriftOverChance / std::max(drift, kDriftOverChance));
  }
  families_.push_back({best + 1, limit, trial.components, RowArray::Zero(candidates)});

  Index row = errors_.rows();
  errors_.resize(row + candidates, errors_.cols());
  for (Index c = 0; c < candidates; ++c, ++row) {
    for (Index i = 0; i < errors_.cols(); ++i) {
      const double share = local_share(trial.remoteness(c, i), limit);
      errors_(row, i) = share * trial.errors(c, i) + (1 - share) * trial.errors(best, i);
    }
  }
}

RowArray Contest::robust_weights(const RowArray& row_weights, RowArray start) const {
  // An exact candidate needs no others, which would only make predictions slower.
  if ((errors_.row(0) == 0).all()) return Vector::Unit(errors_.rows(), 0).transpose();
  Table weighted(errors_.rows(), errors_.cols() + 1);
  RowArray shares = row_weights;
  RowArray weights = std::move(start);
  for (int round = 0;; ++round) {
    const RowArray roots = (shares / shares.sum()).sqrt();
    Index i = 0;
    for (const FamilyWeights& family : families_) {
      for (Index c = 0; c < family.weights.size(); ++c, ++i) {
        weighted.row(i).head(roots.size()) = errors_.row(i) * roots;
        const double unseen = c < family.components ? 0 : unseen_error_;
        weighted(i, roots.size()) =
            unseen * std::sqrt(squared_norm(weighted.data(i), roots.size()));
      }
    }
    weights = convex_weights(weighted, kStackRidge, kRoundingError, weights);
    const RowArray sizes = combined(weights, errors_).abs();
    std::vector<double> counted;
    for (Index i = 0; i < sizes.size(); ++i) {
      if (row_weights[i] > 0 && sizes[i] > kRoundingError) counted.push_back(sizes[i]);
    }
    if (round == kReweightings || counted.empty())
      return without_negligible_fits(weights, families_);
    const double limit = kHuberMedians * quantile(counted, 0.5);
    shares = row_weights * limit / sizes.max(limit);
  }
}

void Contest::cross_fit_part(Index part, const RowArray& start, CrossFit& cross_fit) const {
  // The other parts keep some weight even if this one held nearly all of it.
  RowArray shares = shares_.max(std::numeric_limits<double>::min() * 1e100);
  const auto [first, last] = std::equal_range(cross_fit.parts.begin(), cross_fit.parts.end(), part);
  const Index begin = first - cross_fit.parts.begin();
  shares.segment(begin, last - first).setZero();
  const RowArray weights = robust_weights(shares / shares.sum(), start);
  for (Index i = begin; i < begin + (last - first); ++i) {
    const auto column = errors_.matrix().col(i).transpose().array();
    cross_fit.errors[i] = (weights * column).sum();
    cross_fit.spreads[i] = std::sqrt((weights * (column - cross_fit.errors[i]).square()).sum());
  }
}

StackWeights Contest::decide(Job& job) const {
  StackWeights result{families_, {parts_, Vector(shares_.size()), Vector(shares_.size())}};
  const RowArray weights = robust_weights(shares_, {});
  const auto fit_part = [&](Index part, Index /*end*/) {
    cross_fit_part(part, weights, result.cross_fit);
  };
  parallel_for(job, result.cross_fit.parts.back() + 1, 1, [&] { return fit_part; });

  Index row = 0;
  for (FamilyWeights& family : result.families) {
    family.weights = weights.segment(row, family.weights.size());
    row += family.weights.size();
  }
  return result;
}

}  // namespace localdr
