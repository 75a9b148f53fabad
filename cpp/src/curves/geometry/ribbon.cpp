#include "curves/geometry/ribbon.hpp"

#include <algorithm>
#include <cmath>

namespace localdr::curves {
namespace {

// The band is measured in stretches, and a variance takes a few dozen rows.
constexpr Index kRowsPerStretch = 25;
constexpr Index kMostStretches = 20;
// A squared distance below this share of the variance is as good as none for choosing a curve.
constexpr double kNearEnough = 1e-4;
// Each step is multiplied with this many earlier ones, which steadies the estimate at linear cost.
constexpr Index kPartners = 4;
// One λ serves the whole curve, so the mean of σ⁴ p needs a margin for the thicker parts.
constexpr double kPenaltyMargin = 5.5;

// Estimates σ⁴, where σ² is the largest variance of the residuals in [begin, end). It uses the
// steps from one residual to the next, in which the curve's own bias cancels. If the residuals have
// covariance C, a step has a mean square of 2 tr C, and the product of two separate steps one of
// 4 tr C². σ² lies between tr C² / tr C and the root of tr C²; this takes their geometric mean.
double fourth_power_of_scatter(const Table& steps, const Vector& weights, Index begin, Index end) {
  double trace = 0;
  double trace_of_square = 0;
  double pairs = 0;
  for (Index i = begin; i < end; ++i) {
    const double square = squared_norm(steps.data(i), steps.stride());
    for (Index j = std::max(begin + 1, i - 1 - kPartners); j < i - 1; ++j) {
      const double weight = weights[i] * weights[j];
      trace += weight * square / 2;
      trace_of_square +=
          weight * std::pow(dot(steps.data(i), steps.data(j), steps.stride()), 2) / 4;
      pairs += weight;
    }
  }
  if (trace == 0) return 0;
  const double upper = std::sqrt(trace_of_square / pairs);
  return upper * std::min(upper, trace_of_square / trace);
}

}  // namespace

// Projecting and averaging multiply a wiggle of frequency ω by (σω)². Where the rows have density
// p, a smoothing spline then multiplies it by 1 / (1 + λω⁴ / p). The product stays below 1 for
// every ω if λ > σ⁴ p / 4.
Ribbon ribbon_about(const Polyline& line, const Vector& arcs, const Cloud& cloud) {
  const Selection sample = thin(cloud.weights, kSampleRows);
  // The rows are taken from their denser end, so that the way in which the line runs changes
  // nothing.
  const Range whole = range_of(arcs);
  const double way = 2 * mean(arcs, cloud.weights) < whole.low + whole.high ? 1 : -1;
  const Selection sorted = sample.at(ranked(Vector(way * arcs(sample.rows))));
  const Vector places = arcs(sorted.rows);
  const Vector weights = sorted.weights / sorted.weights.sum();
  const Index count = places.size();
  Table steps = line.at(places);
  Vector squares(count);
  for (Index i = 0; i < count; ++i) {
    steps.row(i) -= cloud.points.row(sorted.rows[i]);
    squares[i] = weights[i] * squared_norm(steps.data(i), steps.stride());
  }
  for (Index i = count - 1; i > 0; --i) steps.row(i) -= steps.row(i - 1);

  const Index stretches = std::clamp<Index>(count / kRowsPerStretch, 1, kMostStretches);
  double log_error = 0;
  double penalty = 0;
  for (Index s = 0; s < stretches; ++s) {
    const Index begin = s * count / stretches;
    const Index end = (s + 1) * count / stretches;
    const double mass = weights.segment(begin, end - begin).sum();
    const double error = squares.segment(begin, end - begin).sum() / mass;
    const double span = std::abs(places[std::min(end, count - 1)] - places[begin]);
    log_error += mass * std::log(error + kNearEnough * cloud.variance);
    const double density = span > 0 ? mass / span : 0;
    penalty += mass * density * fourth_power_of_scatter(steps, weights, begin, end) / 4;
  }
  return {std::exp(log_error / 2), kPenaltyMargin * penalty};
}

}  // namespace localdr::curves
