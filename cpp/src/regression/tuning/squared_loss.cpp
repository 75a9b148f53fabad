#include "regression/tuning/squared_loss.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/convex_weights.hpp"
#include "support/order_statistics.hpp"

namespace localdr {
namespace {

// More errors than this need less of a ridge, unless they drift together.
constexpr double kRowsAtFullRidge = 400;
// Under drift, local planes lose more than held-out rows show, and more than other fits do. So they
// are all charged one further error, of up to this share of their own. It sets in once the parts'
// mean errors vary this many times as much as chance would make them.
constexpr double kUnseenLocalError = 0.6;
constexpr double kDriftOverChance = 4;
// Huber's loss, so that a few outliers do not choose the members: it is linear beyond this multiple
// of the median error, which is 1.5 standard deviations of a normal one.
constexpr double kHuberMedians = 2.2;
constexpr int kReweightings = 2;

}  // namespace

SquaredLoss::SquaredLoss(const ConstRow& errors, const RowArray& shares,
                         const std::vector<Index>& parts) {
  RowArray sums = RowArray::Zero(parts.back() + 1);
  RowArray chance = sums;
  const double variance = (errors.square() * shares).sum();
  for (Index i = 0; i < errors.size(); ++i) {
    sums[parts[i]] += shares[i] * errors[i];
    chance[parts[i]] += shares[i] * shares[i] * variance;
  }
  const auto tested = static_cast<double>(std::max<Index>((chance > 0).count(), 1));
  drift_ = (sums.square() / (chance + kRoundingError * kRoundingError)).sum() / tested;
}

// About 1/√n, which n rows cannot tell from no weight.
double SquaredLoss::least_share(const RowArray& shares) const {
  constexpr double kLowest = 0.04;
  constexpr double kHighest = 0.08;
  return std::clamp(shares.matrix().norm(), kLowest, kHighest);
}

RowArray SquaredLoss::best_weights(const Entries& entries, const RowArray& shares,
                                   RowArray start) const {
  const Table& errors = entries.results;
  const Index n = errors.cols();
  // An exact candidate needs no others, which would only make predictions slower.
  if ((errors.row(0) == 0).all()) return Vector::Unit(errors.rows(), 0).transpose();
  const double unseen =
      kUnseenLocalError * (1 - kDriftOverChance / std::max(drift_, kDriftOverChance));
  const double independent_rows = 1 / shares.square().sum() / std::max(drift_, 1.0);
  const double ridge = kStackRidge * std::min(kRowsAtFullRidge / independent_rows, 1.0);
  Table weighted(errors.rows(), n + 1);
  Table sum(1, n);
  RowArray counts = shares;
  RowArray weights = std::move(start);
  for (int round = 0;; ++round) {
    const RowArray roots = (counts / counts.sum()).sqrt();
    for (Index c = 0; c < errors.rows(); ++c) {
      weighted.row(c).head(n) = errors.row(c) * roots;
      if (entries.is_local[c])
        weighted(c, n) = unseen * std::sqrt(squared_norm(weighted.data(c), n));
    }
    weights = convex_weights(weighted, ridge, kRoundingError, weights);
    combine_rows(weights.data(), errors, errors.rows(), sum.data());
    const RowArray sizes = sum.row().abs();
    std::vector<double> counted;
    for (Index i = 0; i < n; ++i) {
      if (shares[i] > 0 && sizes[i] > kRoundingError) counted.push_back(sizes[i]);
    }
    if (round == kReweightings || counted.empty()) return weights;
    const double limit = kHuberMedians * quantile(counted, 0.5);
    counts = shares;
    for (Index i = 0; i < n; ++i) {
      if (sizes[i] <= limit) continue;
      // Only a row that most candidates miss is an outlier. Otherwise some member has blown up.
      const double usual = quantile(as_list(errors.matrix().col(i).cwiseAbs()), 0.5);
      counts[i] *= limit / std::clamp(usual, limit, sizes[i]);
    }
  }
}

}  // namespace localdr
