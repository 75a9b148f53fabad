#include "regression/classes/log_loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace localdr {
namespace {

// Each weight costs its square times this, over the number of rows. That spreads the weights, and
// keeps them finite when no held-out row is wrong.
constexpr double kLogLossRidge = 4;
constexpr int kMostNewtonSteps = 30;
constexpr int kMostHalvings = 20;
constexpr int kMostSweeps = 200;
constexpr double kSettledLoss = 1e-5;

// The weights, none negative, that minimise a quadratic with this slope and curvature at `weights`.
RowArray lowest_point(RowArray weights, RowArray slope, const Table& curvature) {
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    double gain = 0;
    for (Index c = 0; c < weights.size(); ++c) {
      const double step = std::max(-slope[c] / curvature(c, c), -weights[c]);
      if (step == 0) continue;
      weights[c] += step;
      gain += step * step * curvature(c, c);
      axpy(step, curvature.data(c), slope.data(), slope.size());
    }
    if (gain < kSettledLoss * kSettledLoss * kMostSweeps) break;
  }
  return weights;
}

}  // namespace

double LogLoss::loss_at(const Table& scores, const RowArray& shares, const RowArray& weights,
                        Table& sum) const {
  const Index width = scores.cols() / shares.size();
  combine_rows(weights.data(), scores, scores.rows(), sum.data());
  double loss = 0;
  for (Index i = 0; i < shares.size(); ++i) {
    softmax({sum.data() + i * width, width});
    loss -=
        shares[i] * std::log(sum(0, i * width + classes_[i]) + std::numeric_limits<double>::min());
  }
  return loss;
}

// Newton's method. The curvature is the covariance of the candidates' scores over the classes.
RowArray LogLoss::best_weights(const Entries& entries, const RowArray& shares,
                               RowArray start) const {
  const Table& scores = entries.results;
  const Index count = scores.rows();
  const Index width = scores.cols() / shares.size();
  const double ridge = kLogLossRidge * shares.square().sum();
  Table probabilities(1, scores.cols());
  const auto cost_at = [&](const RowArray& weights) {
    return loss_at(scores, shares, weights, probabilities) + ridge * weights.square().sum();
  };
  RowArray weights = start.size() > 0 ? std::move(start) : RowArray::Zero(count);
  double cost = cost_at(weights);
  Table centered(count, scores.cols());
  Table curvature;
  for (int round = 0; round < kMostNewtonSteps; ++round) {
    const RowArray roots =
        (probabilities.row() * shares.replicate(width, 1).reshaped().transpose()).sqrt();
    RowArray slope = 2 * ridge * weights;
    for (Index c = 0; c < count; ++c) {
      for (Index i = 0, first = 0; i < shares.size(); ++i, first += width) {
        const auto own = scores.row(c).segment(first, width);
        const double mean = (own * probabilities.row().segment(first, width)).sum();
        slope[c] += shares[i] * (mean - own[classes_[i]]);
        centered.row(c).segment(first, width) = (own - mean) * roots.segment(first, width);
      }
    }
    row_products(centered, curvature);
    mirror_triangle(curvature);
    curvature.matrix().diagonal().array() += 2 * ridge;

    const double before = cost;
    RowArray next = lowest_point(weights, slope, curvature);
    for (int halving = 0; halving < kMostHalvings && (cost = cost_at(next)) > before; ++halving)
      next = (weights + next) / 2;
    weights = next;
    checkpoint();
    if (before - cost < kSettledLoss) break;
  }
  // Where no candidate helps, all classes are about equally likely.
  if (!(weights.sum() > 0)) weights[0] = kSettledLoss;
  return weights;
}

}  // namespace localdr
