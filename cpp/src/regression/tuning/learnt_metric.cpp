#include "regression/tuning/learnt_metric.hpp"

#include <algorithm>
#include <cmath>

#include "inputs/spectrum.hpp"
#include "linalg/principal_axes.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {
namespace {

constexpr Index kComponentsKept = 50;
// A round's time grows with the cube of its rows. Between these it takes half of them, and the next
// round the other half.
constexpr Index kFewestRowsInRound = 300;
constexpr Index kMostRowsInRound = 800;
constexpr double kGlobalRidge = 0.01;
// The typical distance between two rows, in the kernel's units.
constexpr double kTypicalDistance = 2;
// A direction with a smaller share of the largest weight changes no distance that matters.
constexpr double kLeastMetricWeight = 0.01;

// In scaled units, about their mean.
Table centered_rows(const TrainingSet& set, const std::vector<Index>& rows) {
  Table values;
  set.x_scaling.apply(set.x.select(rows), values);
  const RowArray mean = values.matrix().colwise().mean();
  values.matrix().rowwise() -= mean.matrix();
  return values;
}

// It has no rows if there are no gradients.
Table map_from(const Table& gradients, bool diagonal) {
  const Index d = gradients.cols();
  const auto [directions, squares] =
      diagonal ? Axes{Table(Matrix::Identity(d, d)),
                      gradients.matrix().colwise().squaredNorm().transpose()}
               : principal_axes(gradients, d);
  Table map(0, d);
  for (Index k = 0; k < squares.size(); ++k) {
    const double weight = std::sqrt(squares[k] / squares.maxCoeff());
    if (!(weight > kLeastMetricWeight)) continue;
    map.resize(map.rows() + 1, d);
    map.row(map.rows() - 1) = weight * directions.row(k);
  }
  return map;
}

}  // namespace

LearntMetrics::LearntMetrics(const TrainingSet& set)
    : set_(set), rows_(set.targets.present_rows()) {
  const Table sample = centered_rows(set, spread_sample(rows_, kMostRowsInRound));
  if (set.inputs() > kMostColumnsKept ||
      (set.inputs() >= kFewestSureChannels && is_spectrum(sample.matrix()))) {
    // As they are, the first few would decide every distance, and whitened, the noise would.
    const auto [directions, variances] = principal_axes(sample, kComponentsKept);
    base_ = directions;
    for (Index k = 0; k < base_.rows(); ++k)
      base_.row(k) *= std::pow(variances[0] / variances[k], 0.25);
  } else {
    base_.assign(Matrix::Identity(set.inputs(), set.inputs()));
  }
  for (std::vector<Table>& maps : maps_)
    maps.emplace_back(Matrix::Identity(base_.rows(), base_.rows()));
}

Table LearntMetrics::gradients(const Table& map, Index round) {
  const Index n = size_of(rows_);
  const Index count = std::min(n, std::clamp(n / 2, kFewestRowsInRound, kMostRowsInRound));
  std::vector<Index> rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = rows_[(i * n / count + round) % n];
  Table whole;
  Table points;
  multiply(map, base_, whole);
  multiply_by_transpose(centered_rows(set_, rows), whole, points);
  const double radius = quantile(as_list(points.matrix().rowwise().norm()), 0.5);
  if (!(radius > 0)) return {1, map.cols()};
  // A wild row must not cost the others' distances their digits.
  constexpr double kFarthestPoint = 1e3;
  points.matrix() = (points.matrix() * (kTypicalDistance / std::sqrt(2.0) / radius))
                        .cwiseMin(kFarthestPoint)
                        .cwiseMax(-kFarthestPoint);

  const RowArray weights = as_vector(set_.targets.evenly(rows).weights).transpose();
  RowArray y(count);
  for (Index i = 0; i < count; ++i) y[i] = set_.targets.offset(rows[i], rows[0], 0);
  y -= (weights * y).sum();
  model_.measure(points);
  model_.fit(KernelShape::kLaplace,
             kGlobalRidge / (weights / weights.maxCoeff()).max(Targets::kNegligibleWeight), y);
  Table result;
  multiply(model_.gradients_at_points(), map, result);
  return result;
}

Table LearntMetrics::map_after(Index rounds, bool diagonal) {
  std::vector<Table>& maps = maps_[diagonal ? 1 : 0];
  while (size_of(maps) <= rounds && maps.back().rows() > 0) {
    const Table found = gradients(maps.back(), size_of(maps));
    // Both kinds start from the same fit.
    if (maps.size() == 1) maps_[diagonal ? 0 : 1].push_back(map_from(found, !diagonal));
    maps.push_back(map_from(found, diagonal));
  }
  Table map;
  multiply(maps[std::min(rounds, size_of(maps) - 1)], base_, map);
  return map;
}

}  // namespace localdr
