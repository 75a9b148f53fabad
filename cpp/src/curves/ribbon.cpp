#include "curves/ribbon.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// A larger cloud is measured on a sample of this many rows.
constexpr Index kMostMeasuredRows = 2000;
// Within a hundredth of the spread, a curve is as near as matters for choosing one.
constexpr double kNearEnough = 1e-4;

// The error is taken along the curve in stretches of at least this many rows, and capped.
constexpr Index kRowsPerStretch = 25;
constexpr Index kMostStretches = 20;
constexpr double kCapQuantile = 0.95;

// The mean squared distance would reward a detour to outliers or through the band's widest part.
// This is the geometric mean of two that do not: a capped mean, and a geometric mean over
// stretches.
double typical_error(const Vector& squares, const Vector& weights, const std::vector<Index>& order,
                     double floor) {
  const Index rows = squares.size();
  const auto cap_rank = static_cast<Index>(kCapQuantile * static_cast<double>(rows));
  const double cap = OrderStatistics().smallest(squares.data(), rows, cap_rank);
  const double capped = mean(squares.cwiseMin(cap), weights);

  const Index stretches = std::clamp<Index>(rows / kRowsPerStretch, 1, kMostStretches);
  double mean_log = 0;
  for (Index s = 0; s < stretches; ++s) {
    double mass = 0;
    double sum = 0;
    for (Index k = s * rows / stretches; k < (s + 1) * rows / stretches; ++k) {
      mass += weights[order[k]];
      sum += weights[order[k]] * squares[order[k]];
    }
    mean_log += mass * std::log(sum / mass + floor);
  }
  return std::sqrt(capped + floor) * std::exp(mean_log / 2);
}

// The cosine between two directions drawn from m dimensions has a mean square of 1 / m.
double scatter_directions(const Table& residuals, const std::vector<Index>& order) {
  const Index cols = residuals.cols();
  double aligned = 0;
  double pairs = 0;
  for (std::size_t k = 1; k < order.size(); ++k) {
    const double* a = residuals.data(order[k - 1]);
    const double* b = residuals.data(order[k]);
    const double sizes = squared_norm(a, cols) * squared_norm(b, cols);
    if (sizes == 0) continue;
    aligned += std::pow(dot(a, b, cols), 2) / sizes;
    pairs += 1;
  }
  return aligned > 0 ? std::max(1.0, std::min(pairs / aligned, static_cast<double>(cols - 1))) : 1;
}

}  // namespace

// A round multiplies a wiggle of frequency ω by (σω)², where σ is the widest scatter, times the
// smoother's gain at ω. For a cubic spline the product stays below 1 while df < 1 + length / 2σ.
// With more, the middle is unstable, and the curve drifts into a snake that fills the ribbon.
double Ribbon::stable_df() const {
  constexpr double kMargin = 0.7;  // the smoother is more flexible where the rows are denser
  // The root of the summed squares of the variances, which is at least the largest of them.
  const double widest = std::sqrt(error / std::sqrt(directions));
  return 1 + kMargin * filled_length / (2 * widest);
}

Ribbon ribbon_about(const Polyline& line, const Projection& projection, const Cloud& cloud,
                    bool closed) {
  const Selection sample = thin(cloud.weights, kMostMeasuredRows);
  const Vector arcs = projection.arcs(sample.rows) * (closed ? line.length() : 1);
  const Vector weights = sample.weights / sample.weights.sum();
  Table residuals = line.at(arcs);
  for (Index i = 0; i < arcs.size(); ++i) residuals.row(i) -= cloud.points.row(sample.rows[i]);
  const std::vector<Index> order = ranked(arcs);

  Ribbon ribbon;
  // A curve that has shrunk to a point counts as long as the cloud is wide.
  ribbon.length = std::max(closed ? line.length() : arcs.maxCoeff() - arcs.minCoeff(),
                           std::sqrt(cloud.variance));
  const Vector offsets = arcs.array() - mean(arcs, weights);
  ribbon.filled_length =
      closed ? line.length() : std::sqrt(12 * mean(offsets.cwiseAbs2(), weights));
  ribbon.error = typical_error(projection.squared_distances(sample.rows), weights, order,
                               kNearEnough * cloud.variance);
  ribbon.directions = scatter_directions(residuals, order);
  return ribbon;
}

}  // namespace localdr::curves
