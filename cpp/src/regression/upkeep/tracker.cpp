#include "regression/upkeep/tracker.hpp"

#include <algorithm>
#include <cmath>

#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// The share of an error that each offset takes up. The second starts as the plain mean of all
// errors, which suits a lasting shift.
Vector usual_rates() { return as_vector(std::vector{0.0, 0.02, 0.05, 0.15, 0.4, 0.8}); }
constexpr Index kMeanRate = 1;
// An offset's weight goes as its loss to the minus this power. Losses fade with each reference.
constexpr double kPower = 4;
constexpr double kLossFading = 0.98;
// It starts as if this many references had shown no drift.
constexpr double kPriorReferences = 5;
// The odds against a drift of an ordinary error's size. They grow with its size.
constexpr double kOddsAgainstDrift = 10;
// With less weight than this, the settled stack is not worth its time at every query.
constexpr double kLeastSettledShare = 0.05;

// The intervals follow the size of the last twenty or so errors. Each miss then widens them by this
// share, and each hit narrows them by as much as keeps the misses at their due rate.
constexpr double kSizeFading = 0.95;
constexpr double kWideningStep = 0.08;
Vector usual_coverages() { return as_vector(std::vector{0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99}); }
// The correction is bounded, so that the intervals recover soon after a long run of hits.
constexpr double kLargestCorrection = 3;

// In scaled units, where y varies by about 1.
constexpr double kLeastLoss = ErrorModel::kLeastError * ErrorModel::kLeastError;
constexpr double kLargestTrackedError = 1e50;

// The multiple for a coverage, in units of the mean size of an error.
double shape_of(const ErrorModel& errors, double coverage) {
  constexpr double kMeanSizeOfNormal = 0.8;
  return errors.mean_ratio() > ErrorModel::kLeastError
             ? errors.multiple(coverage) / errors.mean_ratio()
             : normal_multiple(coverage) / kMeanSizeOfNormal;
}

double bounded(double error) {
  return std::clamp(error, -kLargestTrackedError, kLargestTrackedError);
}

Matrix misses_of(const Matrix& offsets, double error, double settled_error) {
  Matrix misses = -offsets;
  misses.row(0).array() += bounded(error);
  misses.row(1).array() += bounded(settled_error);
  return misses;
}

}  // namespace

Tracker::Tracker(const ErrorModel& errors)
    : rates_(usual_rates()),
      offsets_(Matrix::Zero(2, rates_.size())),
      losses_(2, rates_.size()),
      mixed_loss_(kPriorReferences * errors.rmse() * errors.rmse()),
      remembered_(kPriorReferences),
      error_sum_(kPriorReferences * errors.mean_ratio()),
      expected_sum_(kPriorReferences),
      coverages_(usual_coverages()),
      corrections_(Vector::Zero(coverages_.size())) {
  // Without drift, following errors at a rate r multiplies their variance by 2 / (2 − r).
  losses_.rowwise() = (mixed_loss_ * 2 / (2 - gains(1))).matrix();
  weigh();
}

// Format version 2 had these rates and coverages, and gave the mixture full weight.
Tracker::Tracker(const Record& record)
    : rates_(record.has("rates") ? record.vector("rates") : usual_rates()),
      offsets_(record.matrix("offsets", 2, rates_.size())),
      losses_(record.matrix("losses", 2, rates_.size())),
      count_(record.number("count")),
      error_sum_(record.number("error_sum")),
      expected_sum_(record.number("expected_sum")),
      coverages_(record.has("rates") ? record.vector("coverages") : usual_coverages()),
      corrections_(record.vector("corrections", coverages_.size())) {
  require_intact(rates_.size() > kMeanRate && rates_.minCoeff() >= 0 && rates_.maxCoeff() < 1 &&
                     coverages_.size() > 0 && coverages_[0] > 0 && coverages_.maxCoeff() < 1 &&
                     std::is_sorted(coverages_.begin(), coverages_.end(), std::less_equal()),
                 "its rates or coverages are out of range");
  constexpr double kLeastSettledShareInVersion2 = 0.02;
  weights_ = mixture();
  if (settled_share() < kLeastSettledShareInVersion2) weights_.row(1).setZero();
  weights_ /= weights_.sum();
  if (record.has("rates")) weights_ = record.matrix("weights", 2, rates_.size());
  mixed_loss_ = record.optional_number("mixed_loss").value_or(losses_.minCoeff());
  remembered_ = record.optional_number("remembered")
                    .value_or(std::min(kPriorReferences + count_, 1 / (1 - kLossFading)));
  require_intact(offsets_.cwiseAbs().maxCoeff() <= 2 * kLargestTrackedError &&
                     losses_.minCoeff() >= 0 && mixed_loss_ >= 0 && remembered_ > 0 &&
                     weights_.minCoeff() >= 0 && std::abs(weights_.sum() - 1) < 1e-9 &&
                     count_ >= 0 && error_sum_ >= 0 && expected_sum_ > 0 &&
                     corrections_.cwiseAbs().maxCoeff() <= kLargestCorrection,
                 "what it has tracked is out of range");
}

Record Tracker::record() const {
  Record record;
  record.set("rates", rates_).set("offsets", offsets_).set("losses", losses_);
  record.set("weights", weights_).set("mixed_loss", mixed_loss_).set("remembered", remembered_);
  record.set("count", count_).set("error_sum", error_sum_).set("expected_sum", expected_sum_);
  record.set("coverages", coverages_).set("corrections", corrections_);
  return record;
}

RowArray Tracker::gains(double references) const {
  RowArray gains = 1 - (1 - rates_.transpose().array()).pow(references);
  gains[kMeanRate] = std::max(gains[kMeanRate], references / std::max(count_ + references, 1.0));
  return gains;
}

Matrix Tracker::mixture() const {
  const auto losses = losses_.array() + kLeastLoss;
  const Matrix weights = (losses.minCoeff() / losses).pow(kPower);
  return weights / weights.sum();
}

// The mixture gets the probability that it is better than no correction, for normal errors.
void Tracker::weigh() {
  weights_ = mixture();
  const double loss = mixed_loss_ + kLeastLoss;
  const double size = std::max(std::abs(offset()) / std::sqrt(loss / remembered_), 1.0);
  const double chance = std::pow(loss / (losses_(0, 0) + kLeastLoss), remembered_ / 2);
  weights_ /= 1 + kOddsAgainstDrift * size * chance;
  if (settled_share() < kLeastSettledShare) weights_.row(1).setZero();
  weights_(0, 0) += std::max(1 - weights_.sum(), 0.0);
}

void Tracker::apply_in_full() { weights_ = mixture(); }

double Tracker::drift() const { return weights_.colwise().sum().dot(offsets_.row(1)); }

void Tracker::learn(const std::vector<Score>& scores, const ErrorModel& errors) {
  const Vector tail_shapes = shapes(errors);
  for (auto first = scores.begin(); first != scores.end();) {
    const auto last = std::find_if(first, scores.end(),
                                   [&](const Score& each) { return each.batch != first->batch; });
    learn_batch(first, last, tail_shapes);
    first = last;
  }
}

// An offset is judged twice: by the errors that it left, and by those that it would have left had
// it known the batch's other samples. The second shows a shift at once, and the first keeps it from
// following an error that is peculiar to one batch.
void Tracker::learn_batch(Scores first, Scores last, const Vector& shapes) {
  double total = 0;
  Matrix sums = Matrix::Zero(2, rates_.size());
  for (auto score = first; score != last; ++score) {
    total += score->weight;
    sums += score->weight * misses_of(offsets_, score->error_within, score->settled_error);
  }
  if (!(total > 0)) return;
  follow_misses(first, last, total, shapes);

  const auto miss_within = [&](const Score& score) {
    Matrix misses = misses_of(offsets_, score.error_within, score.settled_error);
    if (const double others = total - score.weight; others > 0)
      misses.array() -= (sums - score.weight * misses).array().rowwise() * (gains(others) / others);
    return misses;
  };
  const Matrix mixed = mixture();
  Matrix before = Matrix::Zero(2, rates_.size());
  Matrix within = before;
  double mixed_before = 0;
  double mixed_within = 0;
  for (auto score = first; score != last; ++score) {
    const Matrix left = misses_of(offsets_, score->error, score->settled_error);
    const Matrix knowing = miss_within(*score);
    before += score->weight * left.cwiseAbs2();
    within += score->weight * knowing.cwiseAbs2();
    mixed_before += score->weight * std::pow(mixed.cwiseProduct(left).sum(), 2);
    mixed_within += score->weight * std::pow(mixed.cwiseProduct(knowing).sum(), 2);
  }
  const double fading = std::pow(kLossFading, total);
  losses_ = fading * losses_ + before.cwiseProduct(within).cwiseSqrt();
  mixed_loss_ = fading * mixed_loss_ + std::sqrt(mixed_before * mixed_within);
  remembered_ = fading * remembered_ + total;

  weigh();
  error_sum_ *= std::pow(kSizeFading, total);
  expected_sum_ *= std::pow(kSizeFading, total);
  for (auto score = first; score != last; ++score) {
    error_sum_ += score->weight * std::abs(weights_.cwiseProduct(miss_within(*score)).sum());
    expected_sum_ += score->weight * bounded(score->expected);
  }
  offsets_.array() += sums.array().rowwise() * (gains(total) / total);
  count_ += total;
  weigh();
}

// The intervals do not change within a batch. So the step is smaller for a large batch, whose
// misses would otherwise overshoot.
void Tracker::follow_misses(Scores first, Scores last, double total, const Vector& shapes) {
  const Vector allowed = multiples(shapes);
  const double step = std::min(kWideningStep, 1 / total);
  for (auto score = first; score != last; ++score) {
    const double size = std::abs(
        weights_.cwiseProduct(misses_of(offsets_, score->error, score->settled_error)).sum());
    const Vector missed = (allowed.array() * bounded(score->expected) < size).cast<double>();
    corrections_.array() += step * score->weight * (missed.array() - (1 - coverages_.array()));
  }
  corrections_ = corrections_.cwiseMin(kLargestCorrection).cwiseMax(-kLargestCorrection);
}

// The new held-out errors span the drift so far, so the intervals start from them.
Tracker Tracker::settled_anew(const ErrorModel& errors, double factor,
                              std::optional<double> level) const {
  factor = std::min(factor, kLargestTrackedError);
  const auto rescaled = [&](double loss) {
    return std::min(factor * factor * loss, kLargestTrackedError * kLargestTrackedError);
  };
  const Index stack = level ? 1 : 0;
  RowArray offsets = factor * (offsets_.row(stack).array() - level.value_or(0));
  offsets[0] = 0;
  Tracker next(errors);
  next.rates_ = rates_;
  next.offsets_ = offsets.unaryExpr(&bounded).matrix().replicate(2, 1);
  next.losses_ = losses_.row(stack).unaryExpr(rescaled).replicate(2, 1);
  next.mixed_loss_ = rescaled(mixed_loss_);
  next.remembered_ = remembered_;
  next.count_ = count_;
  next.weigh();
  return next;
}

Vector Tracker::shapes(const ErrorModel& errors) const {
  return coverages_.unaryExpr([&](double coverage) { return shape_of(errors, coverage); });
}

Vector Tracker::multiples(const Vector& shapes) const {
  Vector result = shapes.array() * (error_sum_ / expected_sum_) * corrections_.array().exp();
  for (Index k = 1; k < result.size(); ++k) result[k] = std::max(result[k], result[k - 1]);
  return result;
}

// Between and beyond the tracked coverages, it grows as the multiple for normal errors does. Above
// the last, it keeps the tail of the held-out errors.
double Tracker::multiple(double coverage, const ErrorModel& errors) const {
  const Vector known = multiples(shapes(errors));
  const Index above =
      std::lower_bound(coverages_.begin(), coverages_.end(), coverage) - coverages_.begin();
  if (above == coverages_.size()) {
    const double last = shape_of(errors, coverages_[above - 1]);
    return known[above - 1] * (last > 0 ? shape_of(errors, coverage) / last : 1);
  }
  const double low = above > 0 ? normal_multiple(coverages_[above - 1]) : 0;
  const double part =
      (normal_multiple(coverage) - low) / (normal_multiple(coverages_[above]) - low);
  return part * known[above] + (above > 0 ? (1 - part) * known[above - 1] : 0);
}

double Tracker::excess(const ErrorModel& errors) const {
  return std::max(
      error_sum_ / expected_sum_ / std::max(errors.mean_ratio(), ErrorModel::kLeastError), 1.0);
}

}  // namespace localdr
