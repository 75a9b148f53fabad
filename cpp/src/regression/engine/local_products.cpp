#include "regression/engine/local_products.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/gram_schmidt.hpp"
#include "linalg/principal_axes.hpp"

namespace localdr {
namespace {

// Any few neighbours nearly span the axes that dwarf the rest, so they serve as the leading axes.
constexpr Index kSpanningRows = 12;
// A new part that is shorter than this share of the longest row is not worth an axis.
constexpr double kLeastNewShare = 1e-6;
// A product of matrices does this many steps in the time that the ordinary solver spends on one
// value for one component.
constexpr Index kMatrixSteps = 9;

}  // namespace

bool LocalProducts::pay_off(Index neighbors, Index inputs, Index outputs, Index components) {
  components = std::min({components, neighbors, inputs});
  const Index finding = inputs * (neighbors / 2 + 2 * kSpanningRows) / kMatrixSteps;
  const Index fitting = components * outputs * (neighbors + 2 * kSpanningRows);
  return neighbors > 2 * kSpanningRows && finding + fitting < components * inputs;
}

void LocalProducts::find(const TrainingSet& set, const Query& query) {
  const Neighborhood& nearby = query.neighborhood;
  const Index m = nearby.size();
  const Index p = set.inputs();
  const double* anchor = set.x.row(nearby.heaviest());
  rests.resize(m, p);
  mean_square = 0;
  double longest = 0;
  for (Index i = 0; i < m; ++i) {
    set.x_scaling.offset(set.x.row(nearby.rows[i]), anchor, rests.data(i));
    const double square = squared_norm(rests.data(i), rests.stride());
    mean_square += nearby.weights[i] * square;
    longest = std::max(longest, square);
  }
  rounding = set.x_scaling.most_rounding(anchor, mean_square);
  point.resize(1, p);
  set.x_scaling.offset(query.x, anchor, point.data());

  axes.resize(kSpanningRows, p);
  for (Index a = 0; a < kSpanningRows; ++a) axes.row(a) = rests.row(a * m / kSpanningRows);
  orthonormalize(axes, kLeastNewShare * std::sqrt(longest), workspace_);
  split_off_axes(axes, point, point_leading);
  split_off_axes(axes, rests, workspace_);
  leading.resize(axes.rows(), m);
  leading.matrix() = workspace_.matrix().transpose();
  row_products(rests, gram);
}

}  // namespace localdr
