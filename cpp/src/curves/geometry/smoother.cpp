#include "curves/geometry/smoother.hpp"

#include <cmath>
#include <utility>

#include "curves/geometry/spline_system.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// With this many knots the penalty, not their number, sets the smoothness.
constexpr Index kFewestIntervals = 24;
constexpr double kIntervalsPerDf = 1.5;
// With this many segments between knots, a polyline stays close to its spline.
constexpr Index kSegmentsPerInterval = 4;
// With fewer df a curve turns little, so half as many segments do, and projections are quicker. It
// is no round number: at a df that a user gives, rounding must not decide between the two.
constexpr double kStiffDf = 4.321;

// The central range leaves out this share of the rows at each end. The knots follow a sparse part
// for this many central ranges beyond it, and no further: a few far rows must not take them all.
constexpr double kTailShare = 0.025;
constexpr double kReach = 4;
// The range need only be rough, so it comes from a sample.
constexpr Index kRowsForQuantiles = 512;

// An error below this share of the variance is not worth more df: the polyline would lose it.
constexpr double kSmallestError = 1e-7;

// A step of this size in the stiffness changes the df by less than half.
constexpr double kStiffnessStep = 1.5;

// Counts come from a short ladder, so that a small change in df seldom moves the knots.
Index intervals_for(double df) {
  Index intervals = kFewestIntervals;
  while (static_cast<double>(intervals) < kIntervalsPerDf * df) intervals += intervals / 2;
  return intervals;
}

// The range of the index without this share of the rows at each end, estimated from a sample.
Range central_range(const Vector& index, double tail_share) {
  const Index count = std::min(index.size(), kRowsForQuantiles);
  Vector sample(count);
  for (Index k = 0; k < count; ++k)
    sample[k] = index[k * (index.size() - 1) / std::max<Index>(count - 1, 1)];
  OrderStatistics order;
  const auto tail = static_cast<Index>(tail_share * static_cast<double>(count));
  return {order.smallest(sample.data(), count, tail),
          order.smallest(sample.data(), count, count - 1 - tail)};
}

Range knot_range(Range central, Range whole) {
  // Further out than this, the straight tails would swamp the sums.
  constexpr double kNarrowestShare = 1e-4;
  if (central.span() <= kNarrowestShare * whole.span()) return whole;
  return {std::max(whole.low, central.low - kReach * central.span()),
          std::min(whole.high, central.high + kReach * central.span())};
}

// Knots are evenly spaced, so a long sparse part takes more of them to leave the dense part enough.
Index intervals_to_resolve(Range central, Range knots) {
  constexpr double kCentralDf = 10;    // enough for a full turn
  constexpr double kMostWidening = 6;  // bounds the cost of a very long tail
  const bool is_narrow = kMostWidening * central.span() < knots.span();
  return intervals_for(kCentralDf * (is_narrow ? kMostWidening : knots.span() / central.span()));
}

// Regula falsi, Illinois variant, on ln df, which is nearly linear in the stiffness.
double stiffness_for(SplineSystem& system, double df) {
  constexpr int kMostSteps = 60;
  const auto excess = [&](double stiffness) {
    return std::log(std::max(system.df(stiffness), 1.0) / df);
  };
  auto [kept, latest] = system.stiffness_range();
  double kept_excess = excess(kept);
  if (kept_excess <= 0) return kept;
  double latest_excess = excess(latest);
  if (latest_excess >= 0) return latest;
  for (int step = 0; step < kMostSteps && std::abs(latest_excess) > kRoundingShare; ++step) {
    const double next = latest - latest_excess * (latest - kept) / (latest_excess - kept_excess);
    const double next_excess = excess(next);
    if (next_excess * latest_excess < 0) {
      kept = latest;
      kept_excess = latest_excess;
    } else {
      kept_excess /= 2;
    }
    latest = next;
    latest_excess = next_excess;
  }
  return latest;
}

// The criterion may have several minima, so a grid comes first, then a parabola around its best.
double best_stiffness(SplineSystem& system, const Smoothness& smoothness, double interval,
                      double variance) {
  const auto loss = [&](double stiffness) {
    const double left = 1 - smoothness.cost * system.df(stiffness);
    if (left <= 0) return HUGE_VAL;
    return std::log(system.solve(stiffness).error + kSmallestError * variance) - 2 * std::log(left);
  };
  Range range = system.stiffness_range();
  if (smoothness.least_penalty > 0) {
    const double bent_df = smoothness.closed ? kRoundLoopDf : kOneBendDf;
    const double stable = std::log(smoothness.least_penalty / std::pow(interval, 3));
    range.low = std::clamp(stable, range.low, range.high);
    if (system.df(range.low) < bent_df) range.low = stiffness_for(system, bent_df);
  }
  if (system.df(range.low) > smoothness.most_df)
    range.low = stiffness_for(system, smoothness.most_df);
  // Any stiffer, and a closed curve shrinks towards a point.
  if (smoothness.closed) range.high = stiffness_for(system, kFewestClosedDf);

  const auto steps =
      std::max<Index>(1, static_cast<Index>(std::ceil(range.span() / kStiffnessStep)));
  const double step = range.span() / static_cast<double>(steps);
  Vector losses(steps + 1);
  Index best = 0;
  for (Index k = 0; k <= steps; ++k) {
    losses[k] = loss(range.high - static_cast<double>(k) * step);
    if (losses[k] < losses[best]) best = k;
  }
  auto place = static_cast<double>(best);
  if (best > 0 && best < steps && std::isfinite(losses[best - 1] + losses[best + 1])) {
    const double before = losses[best - 1] - losses[best];
    const double after = losses[best + 1] - losses[best];
    place += (before - after) / (2 * (before + after));
  }
  return range.high - place * step;
}

// A spline with nearly as many df as rows swings far out between them. The next index would then
// bunch up, and the swings grow with every round.
bool swings_out(const Table& coefficients, const Cloud& cloud) {
  constexpr double kMostReach = 2;  // times the distance of the farthest row from the mean
  return coefficients.matrix().rowwise().squaredNorm().maxCoeff() >
         kMostReach * kMostReach * cloud.reach;
}

}  // namespace

double cost_of_df(Index rows) {
  const auto n = static_cast<double>(rows);
  return std::max(1.0, std::log(n) / 2) / n;
}

Polyline Smooth::trace() const {
  if (!closed && df <= kStraightDf) return spline.trace(1, closed);
  const Index segments = kSegmentsPerInterval * spline.basis.intervals();
  return spline.trace(df < kStiffDf ? segments / 2 : segments, closed);
}

Smooth smooth(const Cloud& cloud, const Vector& index, const Smoothness& smoothness, Job& job,
              double expected_df) {
  const bool closed = smoothness.closed;
  const Range domain = closed ? Range{0, 1} : range_of(index);
  if (smoothness.df == kStraightDf || domain.span() == 0 || cloud.variance == 0) {
    const Basis basis(domain, 1);
    const auto [line, error] = SplineSystem(cloud, index, basis, false, job).stiffest();
    return {{basis, line, domain}, kStraightDf, error, closed};
  }

  const Range central = closed ? domain : central_range(index, kTailShare);
  const Range knots = knot_range(central, domain);
  const double most_df = std::min(smoothness.most_df, static_cast<double>(cloud.rows()));
  Index intervals = std::max(intervals_for(std::min(smoothness.df.value_or(expected_df), most_df)),
                             intervals_to_resolve(central, knots));
  while (true) {
    const Basis basis(knots, intervals);
    SplineSystem system(cloud, index, basis, closed, job);
    double stiffness = smoothness.df ? stiffness_for(system, *smoothness.df)
                                     : best_stiffness(system, smoothness,
                                                      knots.span() / static_cast<double>(intervals),
                                                      cloud.variance);
    const Index needed = intervals_for(std::min(system.df(stiffness), most_df));
    if (smoothness.df || needed <= intervals) {
      SplineSystem::Solution fit = system.solve(stiffness);
      while (swings_out(fit.coefficients, cloud) && stiffness < system.stiffness_range().high) {
        stiffness += kStiffnessStep;
        fit = system.solve(stiffness);
      }
      return {
          {basis, std::move(fit.coefficients), domain}, system.df(stiffness), fit.error, closed};
    }
    intervals = needed;
  }
}

void cut_tails(Smooth& fitted, const Vector& arcs) {
  constexpr double kTailShareOfRows = 0.01;
  // A tail longer than this many times the rows' usual distance is a sparse part of the curve.
  constexpr double kLongestTail = 2;
  const Range inner = central_range(arcs, kTailShareOfRows);
  if (inner.span() == 0) return;
  const double longest = kLongestTail * std::sqrt(fitted.error);
  Range& domain = fitted.spline.domain;
  domain = {std::min(inner.low, domain.low + longest), std::max(inner.high, domain.high - longest)};
}

Polyline lifted(const Polyline& line, const Table& axes, const Cloud& rest, const Vector& index,
                const Smoothness& smoothness, Job& job) {
  const double turn = smoothness.closed && line.length() > 0 ? line.length() : 1;
  Table vertices;
  multiply(line.vertices(), axes, vertices);
  vertices.matrix() +=
      smooth(rest, index, smoothness, job).spline.clipped_at(line.arcs() / turn).matrix();
  if (smoothness.closed) vertices.row(vertices.rows() - 1) = vertices.row(0);
  return Polyline(vertices).shifted(rest.offset);
}

Projection index_on(const Polyline& line, const Cloud& cloud, bool closed, Job& job) {
  // Points that piled up at an end would shorten an open curve in every round.
  Projection projection = line.project(cloud.points, closed ? Ends::kStop : Ends::kSlide, job);
  if (closed && line.length() > 0) projection.arcs /= line.length();
  return projection;
}

double grown_df(double df, Index sample_rows, Index rows) {
  const double ratio = static_cast<double>(rows) / static_cast<double>(sample_rows);
  return std::min(kMostDf, df * std::pow(ratio, 0.2));
}

}  // namespace localdr::curves
