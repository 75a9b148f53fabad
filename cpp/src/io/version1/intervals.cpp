#include "io/version1/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace localdr::version1 {
namespace {

// These are the numbers of release 0.1, and no longer open to choice. A clue is one of five figures
// that tell how large a row's error is likely to be; `error_model` lists them.
constexpr Index kMostTested = 600;
constexpr Index kClues = 5;
constexpr Index kErrorsNearby = 20;
constexpr Index kErrorsAtLevel = 30;
constexpr Index kRowsForDistance = 5;
constexpr double kLeastVariance = 0.1;
constexpr double kLeastClue = 1e-11;
constexpr double kLearnedShare = 0.3;
constexpr int kWeightSteps = 40;
constexpr double kLeastShare = 1e-100;
constexpr double kTieTolerance = 5e-11;
constexpr double kFarthest = 1e101;

Table in_scaled_units(const Matrix& values, const Record& scaling) {
  const RowArray origin = scaling.matrix("origin", 1, values.cols()).array();
  const RowArray spreads = scaling.matrix("spreads", 1, values.cols()).array();
  RowArray units = spreads;
  if (!scaling.flag("standardize") && spreads.maxCoeff() > 0)
    units = std::ldexp(1.0, std::ilogb(spreads.maxCoeff()));
  const RowArray factors = (spreads > 0).select(units.inverse(), 0.0);
  Table scaled(values);
  for (Index i = 0; i < scaled.rows(); ++i) {
    scaled.row(i) = (scaled.row(i) - origin) * factors;
    require_intact((scaled.row(i).abs() < kFarthest).all(), "its scaling does not fit its rows");
  }
  return scaled;
}

Vector learn_weights(const Matrix& variances, const Vector& errors, const Vector& shares) {
  Vector weights = Vector::Constant(kClues, 1.0 / kClues);
  if (std::sqrt(shares.dot(errors.cwiseAbs2())) <= kLeastClue) return weights;
  for (int step = 0; step < kWeightSteps; ++step) {
    const Vector squares = variances.lazyProduct(weights);
    const Vector expected = shares.cwiseQuotient(squares);
    const Vector observed = expected.array() * errors.array().abs() / squares.array().sqrt();
    weights.array() *= variances.transpose().lazyProduct(observed).array() /
                       variances.transpose().lazyProduct(expected).array();
    weights /= weights.sum();
  }
  return kLearnedShare * weights.array() + (1 - kLearnedShare) / kClues;
}

}  // namespace

HeldOutRows::HeldOutRows(const Record& samples, const Record& x_scaling, std::vector<Index> tested,
                         const std::vector<Index>& starts)
    : tested_(std::move(tested)), distances_(tested_.size()) {
  const Index n = distances_.size();
  require_intact(n <= kMostTested && starts.size() >= 3 && starts.front() == 0 &&
                     starts.back() == n &&
                     std::is_sorted(starts.begin(), starts.end(), std::less_equal()),
                 "its folds do not cover its tests");
  for (std::size_t part = 1; part < starts.size(); ++part)
    parts_.resize(starts[part], static_cast<Index>(part));

  const Vector weights = samples.vector("weights");
  require_intact(weights.minCoeff() > 0, "a weight is not positive");
  shares_ = weights(tested_);
  shares_ = (shares_ / shares_.maxCoeff()).cwiseMax(kLeastShare);
  shares_ = (shares_ / shares_.sum()).cwiseMax(kLeastShare);

  const Table x = in_scaled_units(
      samples.matrix("x", weights.size())(tested_, Eigen::indexing::all), x_scaling);
  Vector gaps(n);
  for (Index i = 0; i < n; ++i) {
    for (Index other = 0; other < n; ++other)
      gaps[other] = std::sqrt((x.row(other) - x.row(i)).square().sum());
    const double rounding =
        8 * std::numeric_limits<double>::epsilon() * std::sqrt(x.row(i).square().sum());
    nearby_.push_back(nearest(i, gaps, kErrorsNearby, rounding));
    distances_[i] = gaps(nearest(i, gaps, kRowsForDistance, rounding)).mean();
  }
}

std::vector<Index> HeldOutRows::nearest(Index i, const Vector& gaps, Index count,
                                        double rounding) const {
  std::vector<Index> rows;
  for (Index other = 0; other < gaps.size(); ++other) {
    if (parts_[other] != parts_[i]) rows.push_back(other);
  }
  const auto last = rows.begin() + std::min(count, static_cast<Index>(rows.size())) - 1;
  std::nth_element(rows.begin(), last, rows.end(),
                   [&](Index a, Index b) { return gaps[a] < gaps[b]; });
  const double limit = gaps[*last] * (1 + kTieTolerance) + rounding;
  rows.erase(std::remove_if(last, rows.end(), [&](Index row) { return gaps[row] > limit; }),
             rows.end());
  return rows;
}

Record HeldOutRows::error_model(const Vector& y, const Record& y_scaling, const Vector& errors,
                                const Vector& spreads) const {
  const Index n = shares_.size();
  require_intact(errors.size() == n && spreads.size() == n &&
                     errors.cwiseAbs().maxCoeff() < kFarthest && spreads.minCoeff() >= 0 &&
                     spreads.maxCoeff() < kFarthest,
                 "its held-out errors are out of range");
  const Vector levels = errors + in_scaled_units(y(tested_), y_scaling).matrix();
  const auto mean_error = [&](const std::vector<Index>& rows) {
    return shares_(rows).dot(errors(rows).cwiseAbs()) / shares_(rows).sum();
  };
  Matrix clues(n, kClues);
  for (Index i = 0; i < n; ++i) {
    const Vector gaps = (levels.array() - levels[i]).abs();
    clues.row(i) << mean_error(nearby_[i]), distances_[i],
        mean_error(nearest(i, gaps, kErrorsAtLevel, 0)), std::abs(levels[i]), spreads[i];
  }
  Vector usual = clues.transpose().lazyProduct(shares_);
  Matrix variances = Matrix::Constant(n, kClues, kLeastVariance + 1);
  for (Index c = 0; c < kClues; ++c) {
    if (usual[c] <= kLeastClue) usual[c] = 0;
    if (usual[c] > 0)
      variances.col(c) = kLeastVariance + (clues.col(c).array() / usual[c]).square();
  }
  const Vector weights = learn_weights(variances, errors, shares_);

  const Vector ratios = errors.array().abs() / variances.lazyProduct(weights).array().sqrt();
  require_intact(ratios.allFinite(), "its held-out errors are out of range");
  std::vector<Index> order = first_numbers(n);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::pair(ratios[a], shares_[a]) < std::pair(ratios[b], shares_[b]);
  });
  Vector ratio_shares = shares_(order);
  std::partial_sum(ratio_shares.begin(), ratio_shares.end(), ratio_shares.begin());

  Record model;
  model.set("tested", tested_).set("shares", shares_).set("errors", errors).set("levels", levels);
  model.set("errors_nearby", kErrorsNearby).set("errors_at_level", kErrorsAtLevel);
  model.set("rows_for_distance", kRowsForDistance)
      .set("tail_power", 1.0)
      .set("least_variance", kLeastVariance);
  model.set("usual", usual).set("clue_weights", weights);
  return model.set("ratios", ratios(order)).set("ratio_shares", ratio_shares);
}

}  // namespace localdr::version1
