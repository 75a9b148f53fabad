#include "curves/principal/principal_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "curves/geometry/centers.hpp"
#include "curves/geometry/tour.hpp"
#include "curves/principal/curve_loss.hpp"
#include "curves/rows/axes.hpp"

namespace localdr::curves {
namespace {

// Tours run through ever more centers, from a single bend up to about eight turns. A curve
// cannot follow more than a few centers for each of its df.
constexpr Index kFewestCenters = 5;
constexpr double kMostCenters = 200;
constexpr double kCentersPerDf = 5;
// A cluster with less than this share of the average weight is light. It may be a sparse part of
// the curve or clutter around it, so tours go with and without it.
constexpr double kLightShare = 0.3;
// The winner's df may have been settled before it found its way, so the last fit may take more.
constexpr double kRoomInDf = 1.4;

// The smoothness that was asked for, with the df free up to `most_df` if none were.
Smoothness smoothness_for(const Cloud& cloud, const PrincipalSearch& search,
                          double most_df = kMostDf) {
  return {search.df, cost_of_df(cloud.rows()), most_df, search.closed};
}

// The first principal component, or for a closed curve a loop round the first two.
Polyline linear_start(const Cloud& cloud, bool closed, Job& job) {
  const Axes axes = principal_axes(cloud, closed ? 2 : 1);
  if (!closed) {
    return smooth(cloud, scores(cloud, axes.directions.data()), kStraightLine, job).trace();
  }
  const Table plane = whitened(cloud, axes).points;
  Vector angles(cloud.rows());
  for (Index i = 0; i < cloud.rows(); ++i) {
    angles[i] = 0.5 + std::atan2(plane.cols() > 1 ? plane(i, 1) : 0, plane(i, 0)) / kTurn;
  }
  return smooth(cloud, angles, {kRoundLoopDf, 0, kMostDf, true}, job).trace();
}

// The points that one tour visits, and their tolls: see `short_tour`.
struct Stops {
  Table points;
  Vector tolls;
};

Stops heavier_than(double least_share, const Centers& centers) {
  const std::vector<Index> kept = centers.heavier_than(least_share);
  return {gather(centers.points().matrix(), kept), centers.shares()(kept).cwiseMax(kLightShare)};
}

// A long empty link is to be expected between light clusters, but not next to a heavy one. So in a
// tour of all clusters, the cost of a link grows with the weights at its ends. Among the light
// ones, and in a tour of the heavy ones alone, the weights differ mostly by chance and are ignored.
std::vector<Stops> centers_at_each_scale(const Cloud& cloud, double most_df) {
  const auto most = static_cast<Index>(std::min(kMostCenters, kCentersPerDf * most_df));
  std::vector<Stops> levels;
  Centers centers(cloud);
  for (Index count = kFewestCenters; count <= most; count += count / 2) {
    if (count >= cloud.rows()) break;
    centers.grow(count);
    Table heavy = heavier_than(kLightShare, centers).points;
    Stops all = heavier_than(0, centers);
    if (all.points.rows() > heavy.rows()) levels.push_back(std::move(all));
    levels.push_back({std::move(heavy), {}});
  }
  if (cloud.rows() <= most) levels.push_back({cloud.points, {}});
  return levels;
}

Polyline tour_through(const Stops& stops, bool closed) {
  return connect(stops.points, short_tour(stops.points, closed, stops.tolls), closed);
}

// Losses within the standard error of the logarithm of a width are a tie, which a short curve with
// gentle turns wins. Otherwise a row more or less could change the order of a small set. A curve
// that turns less than half as much as the best is no variant of it, but has missed its shape.
Index plainest_of_the_best(const std::vector<PrincipalFit>& fits, const Vector& losses,
                           Index rows) {
  const auto turning = [&](Index k) { return fits[k].line.turns().sum(); };
  const auto intricacy = [&](Index k) { return std::pow(fits[k].line.length(), 2) * turning(k); };
  Index best = 0;
  const double tied = losses.minCoeff(&best) + 1 / std::sqrt(2 * static_cast<double>(rows));
  const double least_turning = turning(best) / 2;
  for (Index k = 0; k < losses.size(); ++k) {
    if (losses[k] <= tied && turning(k) >= least_turning && intricacy(k) < intricacy(best))
      best = k;
  }
  return best;
}

// Fits a curve from every start, and returns the best. Even if the df are given they are only a
// limit here: with too many, every start ends in a snake that fills the data.
PrincipalFit explore(const Cloud& cloud, const CurveLoss& loss, const PrincipalSearch& search,
                     Job& job) {
  Smoothness smoothness = smoothness_for(cloud, search, search.df.value_or(kMostDf));
  smoothness.df.reset();
  const bool closed = search.closed;
  const std::vector<Stops> levels = centers_at_each_scale(cloud, smoothness.most_df);
  // The fewer the rows, the less a round costs, so the trials of a small set settle more finely.
  const double tolerance = kStartTolerance * static_cast<double>(cloud.rows()) / kSampleRows;
  const Stopping stopping{search.stopping.max_rounds,
                          std::max(search.stopping.tolerance, tolerance)};
  std::vector<PrincipalFit> fits(1 + levels.size());
  Vector losses(fits.size());
  parallel_for(job, losses.size(), 1, [&] {
    return [&](Index k, Index /*end*/) {
      Polyline start =
          k == 0 ? linear_start(cloud, closed, job) : tour_through(levels[k - 1], closed);
      fits[k] = alternate(cloud, std::move(start), smoothness, stopping, job);
      losses[k] = loss(fits[k]);
    };
  });
  return std::move(fits[plainest_of_the_best(fits, losses, cloud.rows())]);
}

PrincipalFit through_every_point(const Cloud& cloud, bool closed, Job& job) {
  PrincipalFit fit;
  fit.line = tour_through({cloud.points, {}}, closed);
  fit.project(cloud, closed, job);
  fit.df = std::max(static_cast<double>(cloud.rows()), closed ? kFewestClosedDf : kStraightDf);
  fit.rounds = 1;
  fit.converged = true;
  return fit;
}

// Starts on a sample, and goes on to all rows from the best fit there.
PrincipalFit fit_in_stages(const Cloud& cloud, const PrincipalSearch& search, Job& job) {
  const Cloud sample = thinned(cloud);
  const auto finish = [&](const PrincipalFit& draft, double df) {
    const double most_df = search.df ? kMostDf : grown_df(df, sample.rows(), cloud.rows());
    return alternate(cloud, draft.line.shifted(sample.offset),
                     smoothness_for(cloud, search, most_df), search.stopping, job);
  };
  if (!search.explore) {
    const PrincipalFit draft = alternate(sample, linear_start(sample, search.closed, job),
                                         smoothness_for(sample, search), search.stopping, job);
    return sample.rows() == cloud.rows() ? draft : finish(draft, kRoomInDf * draft.df);
  }
  const CurveLoss loss(sample, search.closed);
  const PrincipalFit draft = explore(sample, loss, search, job);
  PrincipalFit fit = finish(draft, kRoomInDf * draft.df);
  if (search.df || fit.df <= grown_df(draft.df, sample.rows(), cloud.rows())) return fit;

  // In thick data, more df can let the curve drift to a shape that would not have won.
  PrincipalFit on_sample = fit;
  on_sample.line = fit.line.shifted(Table(-sample.offset.matrix()));
  on_sample.project(sample, search.closed, job);
  return loss(on_sample) <= loss(draft) ? fit : finish(draft, draft.df);
}

// Fits the curve along `axes`, then in the other directions.
PrincipalFit fit_along(const Table& axes, const Cloud& cloud, const PrincipalSearch& search,
                       Job& job) {
  PrincipalFit fit = fit_in_stages(coordinates(cloud, axes), search, job);
  fit.line = lifted(fit.line, axes, flattened(cloud.points, cloud.weights, axes),
                    fit.projection.arcs, smoothness_for(cloud, search, fit.df), job);
  fit.project(cloud, search.closed, job);
  return fit;
}

PrincipalFit fit_bent_curve(const Cloud& cloud, const PrincipalSearch& search, Job& job) {
  if (search.initial_curve) {
    return alternate(cloud, *search.initial_curve, smoothness_for(cloud, search), search.stopping,
                     job);
  }
  if (!search.explore) return fit_in_stages(cloud, search, job);
  const Table axes = search.axes ? *search.axes : signal_axes(cloud);
  const bool is_narrower = axes.rows() > 1 && axes.rows() < cloud.cols();
  return is_narrower ? fit_along(axes, cloud, search, job) : fit_in_stages(cloud, search, job);
}

}  // namespace

PrincipalFit find_principal_curve(const Cloud& cloud, const std::optional<Cloud>& means,
                                  const PrincipalSearch& search, Job& job) {
  const bool closed = search.closed;
  const bool wants_line = search.df == kStraightDf;
  if (cloud.rows() <= (wants_line ? 2 : kMostInterpolatedRows))
    return through_every_point(cloud, closed, job);
  if (wants_line || (!closed && is_straight(cloud))) {
    return alternate(cloud, linear_start(cloud, false, job), kStraightLine, kOneRound, job);
  }

  if (!means) return fit_bent_curve(cloud, search, job);
  PrincipalFit fit = fit_bent_curve(*means, search, job);
  fit.project(cloud, closed, job);
  return fit;
}

}  // namespace localdr::curves
