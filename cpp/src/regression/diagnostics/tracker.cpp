#include "regression/diagnostics/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// On drifting plants and instruments, halving or doubling any constant here changes the error by
// less than 1%.

// The share of an error that each offset takes up. The second starts as the plain mean of all
// errors, which suits a lasting shift.
constexpr double kRates[] = {0, 0.02, 0.05, 0.15, 0.4, 0.8};
constexpr Index kRateCount = std::size(kRates);
constexpr Index kMeanRate = 1;
// An offset's weight goes as its loss to the minus this power. Losses fade with each reference.
constexpr double kPower = 4;
constexpr double kLossFading = 0.98;
// It starts as if this many references had shown no drift.
constexpr double kPriorReferences = 5;
// With less weight than this, the settled stack is not worth its time at every query.
constexpr double kLeastSettledShare = 0.02;

// The intervals follow the size of the last twenty or so errors. Each miss then widens them by this
// share, and each hit narrows them by as much as keeps the misses at their due rate.
constexpr double kSizeFading = 0.95;
constexpr double kWideningStep = 0.08;
constexpr double kCoverages[] = {0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99};
constexpr Index kCoverageCount = std::size(kCoverages);
// A long run of exact hits must not take long to undo.
constexpr double kLargestCorrection = 3;

// In scaled units, where y varies by about 1.
constexpr double kLeastTrackedError = 1e-11;
constexpr double kLargestTrackedError = 1e50;

// The multiple for a coverage, in units of the mean size of an error.
double shape_of(const ErrorModel& errors, double coverage) {
  constexpr double kMeanSizeOfNormal = 0.8;
  return errors.mean_ratio() > kLeastTrackedError ? errors.multiple(coverage) / errors.mean_ratio()
                                                  : normal_multiple(coverage) / kMeanSizeOfNormal;
}

}  // namespace

Tracker::Tracker(const ErrorModel& errors)
    : offsets_(Matrix::Zero(2, kRateCount)),
      losses_(2, kRateCount),
      error_sum_(kPriorReferences * errors.mean_ratio()),
      expected_sum_(kPriorReferences),
      corrections_(Vector::Zero(kCoverageCount)) {
  // Without drift, following errors at a rate r multiplies their variance by 2 / (2 − r).
  for (Index k = 0; k < kRateCount; ++k) {
    const double rate = k == kMeanRate ? 1 : kRates[k];
    losses_.col(k).setConstant(kPriorReferences * errors.rmse() * errors.rmse() * 2 / (2 - rate));
  }
}

Tracker::Tracker(const Record& record)
    : offsets_(record.matrix("offsets", 2, kRateCount)),
      losses_(record.matrix("losses", 2, kRateCount)),
      count_(record.number("count")),
      error_sum_(record.number("error_sum")),
      expected_sum_(record.number("expected_sum")),
      corrections_(record.vector("corrections", kCoverageCount)) {
  require_intact(offsets_.cwiseAbs().maxCoeff() <= 2 * kLargestTrackedError &&
                     losses_.minCoeff() >= 0 && count_ >= 0 && error_sum_ >= 0 &&
                     expected_sum_ > 0 && corrections_.cwiseAbs().maxCoeff() <= kLargestCorrection,
                 "what it has tracked is out of range");
}

Record Tracker::record() const {
  Record record;
  record.set("offsets", offsets_).set("losses", losses_).set("count", count_);
  return record.set("error_sum", error_sum_)
      .set("expected_sum", expected_sum_)
      .set("corrections", corrections_);
}

Matrix Tracker::weights() const {
  const auto losses = losses_.array() + kLeastTrackedError * kLeastTrackedError;
  Matrix weights = (losses.minCoeff() / losses).pow(kPower);
  if (weights.row(1).sum() < kLeastSettledShare * weights.sum()) weights.row(1).setZero();
  return weights / weights.sum();
}

void Tracker::learn(const Score& score, const ErrorModel& errors) {
  const auto bounded = [](double error) {
    return std::clamp(error, -kLargestTrackedError, kLargestTrackedError);
  };
  Matrix misses = -offsets_;
  misses.row(0).array() += bounded(score.error);
  misses.row(1).array() += bounded(score.settled_error);
  const double size = std::abs((weights().array() * misses.array()).sum());
  const double expected = bounded(score.expected);

  const Vector half_widths = multiples(errors) * expected;
  for (Index k = 0; k < kCoverageCount; ++k) {
    const double excess = (size > half_widths[k] ? 1 : 0) - (1 - kCoverages[k]);
    corrections_[k] = std::clamp(corrections_[k] + score.weight * kWideningStep * excess,
                                 -kLargestCorrection, kLargestCorrection);
  }
  const double fading = std::pow(kSizeFading, score.weight);
  error_sum_ = fading * error_sum_ + score.weight * size;
  expected_sum_ = fading * expected_sum_ + score.weight * expected;

  count_ += score.weight;
  losses_ = std::pow(kLossFading, score.weight) * losses_ + score.weight * misses.cwiseAbs2();
  for (Index k = 0; k < kRateCount; ++k) {
    const double rate = k == kMeanRate ? std::max(kRates[k], 1 / std::max(count_, 1.0)) : kRates[k];
    offsets_.col(k) += score.weight * rate * misses.col(k);
  }
}

// The new held-out errors span the drift so far, so the intervals start from them.
Tracker Tracker::settled_anew(const ErrorModel& errors, double factor,
                              std::optional<double> level) const {
  factor = std::min(factor, kLargestTrackedError);
  const Index stack = level ? 1 : 0;
  RowArray offsets = factor * (offsets_.row(stack).array() - level.value_or(0));
  offsets[0] = 0;
  Tracker next(errors);
  next.offsets_.rowwise() = offsets.min(kLargestTrackedError).max(-kLargestTrackedError).matrix();
  next.losses_.rowwise() =
      (factor * factor * losses_.row(stack)).cwiseMin(kLargestTrackedError * kLargestTrackedError);
  next.count_ = count_;
  return next;
}

Vector Tracker::multiples(const ErrorModel& errors) const {
  Vector result(kCoverageCount);
  for (Index k = 0; k < kCoverageCount; ++k) {
    result[k] =
        shape_of(errors, kCoverages[k]) * error_sum_ / expected_sum_ * std::exp(corrections_[k]);
    if (k > 0) result[k] = std::max(result[k], result[k - 1]);
  }
  return result;
}

// Between and beyond the tracked coverages, it grows as the multiple for normal errors does. Above
// the last, it keeps the tail of the held-out errors.
double Tracker::multiple(double coverage, const ErrorModel& errors) const {
  const Vector known = multiples(errors);
  const Index above = std::lower_bound(std::begin(kCoverages), std::end(kCoverages), coverage) -
                      std::begin(kCoverages);
  if (above == kCoverageCount) {
    const double last = shape_of(errors, kCoverages[above - 1]);
    return known[above - 1] * (last > 0 ? shape_of(errors, coverage) / last : 1);
  }
  const double low = above > 0 ? normal_multiple(kCoverages[above - 1]) : 0;
  const double part =
      (normal_multiple(coverage) - low) / (normal_multiple(kCoverages[above]) - low);
  return part * known[above] + (above > 0 ? (1 - part) * known[above - 1] : 0);
}

double Tracker::excess(const ErrorModel& errors) const {
  return std::max(error_sum_ / expected_sum_ / std::max(errors.mean_ratio(), kLeastTrackedError),
                  1.0);
}

}  // namespace localdr
