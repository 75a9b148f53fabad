#include "regression/stack_weights.hpp"

#include <algorithm>
#include <cmath>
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
// In working units, where y varies by about 1.
constexpr double kRoundingError = 1e-11;
// Falling back costs more the more the local models gain over the global one. So the trust starts
// here and grows with the square of the ratio of their squared errors.
constexpr double kLeastTrust = 8;
constexpr double kMostTrust = 256;

// The row with the least mean square, and that value. Rounding does not favour a later row.
std::pair<Index, double> best_row(const Trials& trials, const Table& errors) {
  constexpr double kClearlyLess = 1 - 1e-6;
  std::pair<Index, double> best;
  for (Index i = 0; i < errors.rows(); ++i) {
    const double error = trials.mean_square(errors.data(i)) + kRoundingError * kRoundingError;
    if (i == 0 || error < kClearlyLess * best.second) best = {i, error};
  }
  return best;
}

RowArray combined(const RowArray& weights, const Table& errors) {
  Table sum(1, errors.cols());
  combine_rows(weights.data(), errors, errors.rows(), sum.data());
  return sum.row();
}

RowArray robust_weights(const Table& errors, const RowArray& row_weights) {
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

void cross_fit_run(const Table& errors, RowArray row_weights, Index begin, Index end,
                   CrossFit& cross_fit) {
  // The other runs keep some weight even if this one held nearly all of it.
  row_weights = row_weights.max(std::numeric_limits<double>::min() * 1e100);
  row_weights.segment(begin, end - begin).setZero();
  const RowArray weights = robust_weights(errors, row_weights / row_weights.sum());
  for (Index i = begin; i < end; ++i) {
    const auto column = errors.matrix().col(i).transpose().array();
    cross_fit.errors[i] = (weights * column).sum();
    cross_fit.spreads[i] = std::sqrt((weights * (column - cross_fit.errors[i]).square()).sum());
  }
}

std::vector<Member> members_with_weight(Index components, const RowArray& weights) {
  std::vector<Member> members;
  Index entry = 0;
  for (Member& member : candidate_members(components)) {
    member.request.counts.clear();
    for (Index count = 1; count <= components; ++count, ++entry) {
      if (weights[entry] == 0) continue;
      member.request.counts.push_back(count);
      member.weights.push_back(weights[entry]);
    }
    if (!member.weights.empty()) members.push_back(std::move(member));
  }
  return members;
}

}  // namespace

StackWeights weigh_trials(Job& job, Trials& trials, const std::vector<Index>& runs,
                          CrossFit& cross_fit) {
  Table& errors = trials.local_errors;
  const Index local = errors.rows();
  const Index tested = errors.cols();
  cross_fit = {Vector::Zero(tested), Vector::Zero(tested)};

  StackWeights result;
  const auto [global_row, global_error] = best_row(trials, trials.global_errors);
  const double gain = global_error / best_row(trials, errors).second;
  result.global_count = global_row + 1;
  result.trust = std::clamp(kLeastTrust * gain * gain, kLeastTrust, kMostTrust);
  const Row global = trials.global_errors.row(global_row);
  if ((global == 0).all()) return result;

  for (Index entry = 0; entry < local; ++entry) {
    for (Index i = 0; i < tested; ++i) {
      const double share = Fallback::local_share(trials.remoteness(entry, i), result.trust);
      errors(entry, i) = share * errors(entry, i) + (1 - share) * global[i];
    }
  }
  errors.resize(local + 1, tested);
  errors.row(local) = global;

  const RowArray row_weights = ConstRow(trials.weights.data(), tested);
  const auto run_count = static_cast<Index>(runs.size()) - 1;
  RowArray weights;
  const auto fit_run = [&](Index run, Index /*end*/) {
    if (run < run_count)
      return cross_fit_run(errors, row_weights, runs[run], runs[run + 1], cross_fit);
    weights = robust_weights(errors, row_weights);
  };
  parallel_for(job, run_count + 1, 1, [&] { return fit_run; });
  result.members = members_with_weight(trials.components(), weights);
  result.global_weight = weights[local];
  return result;
}

}  // namespace localdr
