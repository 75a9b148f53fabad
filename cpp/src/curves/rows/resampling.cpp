#include "curves/rows/resampling.hpp"

#include <cmath>
#include <complex>
#include <random>
#include <vector>

#include "curves/rows/arguments.hpp"
#include "support/validation.hpp"

namespace localdr::curves {
namespace {

// On a loop of n rows one turn is n steps, but the ranks from 0 to 1 take only n − 1.
Vector as_turns(const Vector& ranks) {
  const auto count = static_cast<double>(ranks.size());
  return (ranks.array() * (count - 1) + 0.5) / count;
}

// The sum of the differences as points on the unit circle. It is long if they are alike, and points
// at their usual value.
std::complex<double> total_shift(const Vector& ranks, const Vector& reference) {
  std::complex<double> total = 0;
  for (const double turns : Vector(as_turns(ranks) - as_turns(reference))) {
    total += std::polar(1.0, kTurn * turns);
  }
  return total;
}

}  // namespace

Vector weights_to_resample(const MatrixView& x, Index cols, Index n_resamples,
                           const VectorView& sample_weight) {
  require(n_resamples >= 1, "n_resamples must be at least 1, got ", n_resamples);
  require_queries(x, cols, "X");
  require_rows_for_curve(x);
  return checked_weights(sample_weight, x.rows(), "sample_weight");
}

Vector resampled_weights(const Vector& weights, std::uint64_t seed, Index resample) {
  std::vector<Index> rows;
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  std::seed_seq seeds{seed & 0xFFFFFFFFU, seed >> 32U, static_cast<std::uint64_t>(resample)};
  std::mt19937_64 random(seeds);
  const double heaviest = weights.maxCoeff();
  Vector drawn = Vector::Zero(weights.size());
  for (std::size_t draw = 0; draw < rows.size(); ++draw) {
    const Index row = rows[random() % rows.size()];
    drawn[row] += weights[row] / heaviest;
  }
  return drawn;
}

Vector unit_ranks(const Vector& values) {
  const std::vector<Index> order = ranked(values);
  const Index count = values.size();
  Vector ranks(count);
  for (Index begin = 0, end = 0; begin < count; begin = end) {
    while (end < count && values[order[end]] == values[order[begin]]) ++end;
    const double middle = static_cast<double>(begin + end - 1) / 2;
    for (Index k = begin; k < end; ++k) ranks[order[k]] = middle / static_cast<double>(count - 1);
  }
  return ranks;
}

Vector ranks_turned_like(const Vector& arcs, const Vector& reference, bool closed) {
  const Vector forward = unit_ranks(arcs);
  const Vector backward = 1 - forward.array();
  if (!closed) return mean(forward, reference) >= mean(backward, reference) ? forward : backward;

  const bool is_forward =
      std::abs(total_shift(forward, reference)) >= std::abs(total_shift(backward, reference));
  const Vector& ranks = is_forward ? forward : backward;
  const Vector turns = as_turns(ranks).array() - std::arg(total_shift(ranks, reference)) / kTurn;
  return unit_ranks(turns.array() - turns.array().floor());
}

}  // namespace localdr::curves
