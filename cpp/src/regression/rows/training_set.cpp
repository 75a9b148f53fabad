#include "regression/rows/training_set.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// Joint PCA's slopes have reached their limit once the units of x and y differ by this factor. With
// a larger one, the smaller block would be lost in the other's rounding.
constexpr double kLargestUnitRatio = 1e9;
constexpr Index kRowsPerCheckpoint = 8192;

}  // namespace

// Subtracting the heaviest row first makes a locally constant column exactly zero. Its weighted
// mean alone would leave rounding error to be fitted.
void TrainingSet::gather(const Neighborhood& neighborhood, WeightedBlock& block,
                         BlockCenter& center, const std::vector<Index>& chosen) const {
  const Index p = inputs();
  const Index q = chosen.empty() ? outputs() : size_of(chosen);
  const auto output = [&](Index j) { return chosen.empty() ? j : chosen[j]; };
  const Index m = (ConstRow(neighborhood.weights.data(), neighborhood.size()) > 0).count();
  const auto for_each_row = [&](auto visit) {
    for (Index i = 0, kept = 0; i < neighborhood.size(); ++i) {
      if (neighborhood.weights[i] > 0) visit(kept++, neighborhood.rows[i], neighborhood.weights[i]);
      if ((i + 1) % kRowsPerCheckpoint == 0) checkpoint();
    }
  };
  const Scaling& y_scaling = targets.scaling;
  const Index anchor = center.anchor = neighborhood.heaviest();
  center.x_mean.set_zero(1, p);
  center.y_mean.set_zero(1, q);
  block.x.resize(0, p);  // so that growing frees the old storage first
  block.x.resize(m, p);
  block.y.resize(q, m);
  block.variances.set_zero(1, p + q);
  for_each_row([&](Index i, Index row, double weight) {
    const Index next = neighborhood.rows[std::min(i + 2, neighborhood.size() - 1)];
    shift_row(x.row(row), x.row(anchor), x_scaling.factors(), weight, x.row(next), block.x.data(i),
              center.x_mean);
    for (Index j = 0; j < q; ++j) {
      block.y(j, i) = targets.offset(row, anchor, output(j));
      center.y_mean(0, j) += weight * block.y(j, i);
    }
  });
  for_each_row([&](Index i, Index /*row*/, double weight) {
    const double root = std::sqrt(weight);
    center_row(block.x, i, center.x_mean.data(), root, block.variances);
    for (Index j = 0; j < q; ++j) block.y(j, i) = (block.y(j, i) - center.y_mean(0, j)) * root;
  });
  for (Index j = 0; j < q; ++j) block.variances(0, p + j) = squared_norm(block.y.data(j), m);

  block.rounding.resize(1, p + q);
  x_scaling.rounding(x.row(anchor), center.x_mean.data(), block.variances.data(),
                     block.rounding.data());
  for (Index j = 0; j < q; ++j) {
    block.rounding(0, p + j) = y_scaling.rounding(output(j), targets.value(anchor, output(j)),
                                                  center.y_mean(0, j), block.variances(0, p + j));
  }
  block.y_unit = y_unit();
}

double TrainingSet::y_unit() const {
  return std::clamp(targets.scaling.common_unit() / x_scaling.common_unit(), 1 / kLargestUnitRatio,
                    kLargestUnitRatio);
}

void TrainingSet::to_original_units(Index output, Row slopes) const {
  constexpr double kLargest = std::numeric_limits<double>::max();
  slopes = (slopes * x_scaling.factors().row()).min(kLargest).max(-kLargest) *
           targets.scaling.units()[output];
}

}  // namespace localdr
