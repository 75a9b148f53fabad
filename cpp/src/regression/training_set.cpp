#include "regression/training_set.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/job.hpp"

namespace localdr {
namespace {

// Far too small a share to affect a fit, and large enough that products with it do not underflow.
constexpr double kNegligibleWeight = 1e-100;
// Joint PCA of blocks whose units differ by more than this sees only one of them anyway.
constexpr double kLargestUnitRatio = 1e50;
constexpr Index kRowsPerCheckpoint = 8192;

}  // namespace

TrainingSet::TrainingSet(TrainingRows training_rows, bool scale, std::optional<double> half_life)
    : rows(std::move(training_rows)),
      x_scaling(rows.x(), rows.weights(), scale),
      y_scaling(rows.y(), rows.weights(), scale),
      half_life(half_life) {}

TrainingSet::TrainingSet(Reader& reader, std::optional<double> half_life)
    : TrainingSet(TrainingRows(reader), reader, half_life) {}

TrainingSet::TrainingSet(TrainingRows training_rows, Reader& reader,
                         std::optional<double> half_life)
    : rows(std::move(training_rows)),
      x_scaling(reader, inputs()),
      y_scaling(reader, outputs()),
      half_life(half_life) {
  Reader::check(x_scaling.suits(rows.x()) && y_scaling.suits(rows.y()),
                "its scaling does not fit its rows");
}

void TrainingSet::write(Writer& writer) const {
  rows.write(writer);
  write_scalings(writer);
}

void TrainingSet::write_scalings(Writer& writer) const {
  x_scaling.write(writer);
  y_scaling.write(writer);
}

// Each factor is taken relative to its largest value here, so some weight always survives.
void TrainingSet::finish_weights(Neighborhood& neighborhood) const {
  const Index m = neighborhood.size();
  const Index* row = neighborhood.rows.data();
  Row weights(neighborhood.weights.data(), m);
  if (!rows.equal_weights()) {
    double largest = 0;
    for (Index i = 0; i < m; ++i)
      largest = std::max(largest, weights[i] > 0 ? rows.weight(row[i]) : 0);
    for (Index i = 0; i < m; ++i) {
      weights[i] *= std::clamp(rows.weight(row[i]) / largest, kNegligibleWeight, 1.0);
    }
  }
  if (half_life) {
    Index newest = 0;
    for (Index i = 0; i < m; ++i) newest = std::max(newest, weights[i] > 0 ? row[i] : 0);
    for (Index i = 0; i < m; ++i) {
      weights[i] *=
          std::exp2(static_cast<double>(std::min<Index>(row[i] - newest, 0)) / *half_life);
    }
    weights /= weights.maxCoeff();
  }
  const double share = 1 / weights.sum();
  for (double& weight : neighborhood.weights) {
    weight = weight * share < kNegligibleWeight ? 0 : weight * share;
  }
}

Neighborhood TrainingSet::evenly(std::vector<Index> chosen) const {
  Neighborhood neighborhood;
  neighborhood.weights.assign(chosen.size(), 1.0);
  neighborhood.rows = std::move(chosen);
  finish_weights(neighborhood);
  return neighborhood;
}

Neighborhood TrainingSet::all_rows() const {
  std::vector<Index> chosen(rows.size());
  std::iota(chosen.begin(), chosen.end(), rows.first());
  return evenly(std::move(chosen));
}

// Subtracting the heaviest row first makes a locally constant column exactly zero. Its weighted
// mean alone would leave rounding error to be fitted.
void TrainingSet::gather(const Neighborhood& neighborhood, WeightedBlock& block,
                         BlockCenter& center) const {
  const Index p = inputs();
  const Index q = outputs();
  const Index m = (ConstRow(neighborhood.weights.data(), neighborhood.size()) > 0).count();
  const auto for_each_row = [&](auto visit) {
    for (Index i = 0, kept = 0; i < neighborhood.size(); ++i) {
      if (neighborhood.weights[i] > 0) visit(kept++, neighborhood.rows[i], neighborhood.weights[i]);
      if ((i + 1) % kRowsPerCheckpoint == 0) checkpoint();
    }
  };
  const simd::NeighborKernels& kernels = simd::kernels().neighbors;
  const Index anchor = center.anchor = neighborhood.heaviest();
  center.x_mean.set_zero(1, p);
  center.y_mean.set_zero(1, q);
  block.x.resize(m, p);
  block.y.resize(q, m);
  block.variances.set_zero(1, p + q);
  for_each_row([&](Index i, Index row, double weight) {
    kernels.shift_row(rows.x(row), rows.x(anchor), x_scaling.factors().data(), weight,
                      block.x.data(i), center.x_mean.data(), p);
    for (Index j = 0; j < q; ++j) {
      block.y(j, i) = y_offset(row, anchor, j);
      center.y_mean(0, j) += weight * block.y(j, i);
    }
  });
  for_each_row([&](Index i, Index /*row*/, double weight) {
    const double root = std::sqrt(weight);
    kernels.center_row(block.x.data(i), center.x_mean.data(), root, block.variances.data(), p);
    for (Index j = 0; j < q; ++j) block.y(j, i) = (block.y(j, i) - center.y_mean(0, j)) * root;
  });
  for (Index j = 0; j < q; ++j) block.variances(0, p + j) = squared_norm(block.y.data(j), m);

  block.rounding.resize(1, p + q);
  x_scaling.rounding(rows.x(anchor), center.x_mean.data(), block.variances.data(),
                     block.rounding.data());
  y_scaling.rounding(rows.y(anchor), center.y_mean.data(), block.variances.data() + p,
                     block.rounding.data() + p);
  block.y_unit = std::clamp(y_scaling.common_unit() / x_scaling.common_unit(),
                            1 / kLargestUnitRatio, kLargestUnitRatio);
}

void TrainingSet::to_original_units(Index output, Row slopes) const {
  constexpr double kLargest = std::numeric_limits<double>::max();
  slopes =
      (slopes * x_scaling.factors().row()).min(kLargest).max(-kLargest) * y_scaling.units()[output];
}

double TrainingSet::squared_error(Index row, const double* prediction) const {
  double total = 0;
  for (Index j = 0; j < outputs(); ++j) {
    if (!y_scaling.varies(j)) continue;
    const double error = (prediction[j] - rows.y(row)[j]) / y_scaling.spreads()[j];
    total += error * error;
  }
  return total;
}

}  // namespace localdr
