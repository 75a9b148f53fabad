#include "curves/principal_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "curves/axes.hpp"
#include "curves/centers.hpp"
#include "curves/merit.hpp"
#include "curves/tour.hpp"

namespace localdr::curves {
namespace {

// Tours run through ever more centers, from a single bend up to a dozen turns.
constexpr Index kFewestCenters = 5;
constexpr Index kMostCenters = 200;
// The usual setting elsewhere. It is too stiff to wander about in thick or branching data.
constexpr double kPlainDf = 5;
// Half way from a line to a parabola.
constexpr double kLeastBentDf = 2.5;
// The winner may have been held below its best df, by up to the step between two tours.
constexpr double kRoomInDf = 1.4;

// The smoothness that was asked for, with the df free up to `most_df` if none were.
Smoothness smoothness_for(const Cloud& cloud, const PrincipalSearch& search,
                          double most_df = kMostDf) {
  Smoothness smoothness;
  smoothness.df = search.df;
  smoothness.cost = cost_of_df(cloud.rows());
  smoothness.most_df = most_df;
  smoothness.closed = search.closed;
  return smoothness;
}

// The first principal component, or for a closed curve the angle in the first two.
Vector linear_index(const Cloud& cloud, bool closed) {
  const Axes axes = principal_axes(cloud, closed ? 2 : 1);
  if (!closed) return scores(cloud, axes.directions.data());
  constexpr double kTurn = 6.283185307179586;
  const Table plane = whitened(cloud, axes).points;
  Vector angles(cloud.rows());
  for (Index i = 0; i < cloud.rows(); ++i) {
    angles[i] = 0.5 + std::atan2(plane.cols() > 1 ? plane(i, 1) : 0, plane(i, 0)) / kTurn;
  }
  return angles;
}

std::vector<Table> centers_at_each_scale(const Cloud& cloud) {
  std::vector<Table> levels;
  Centers centers(cloud);
  for (Index count = kFewestCenters; count <= kMostCenters; count += count / 2) {
    if (count >= cloud.rows()) break;
    centers.grow(count);
    levels.push_back(centers.populated());
  }
  if (cloud.rows() <= kMostCenters) levels.push_back(cloud.points);
  return levels;
}

// Fits a curve from every start, and returns the best. Even if the df are given they are only a
// limit here: with too many, every start ends in a snake that fills the data.
PrincipalFit explore(const Cloud& cloud, const PrincipalSearch& search, Job& job) {
  enum : Index { kPlain, kFromLine, kFirstTour };
  const bool closed = search.closed;
  const double most_df = search.df.value_or(kMostDf);
  const Vector linear = linear_index(cloud, closed);
  const std::vector<Table> levels = centers_at_each_scale(cloud);
  std::vector<PrincipalFit> fits(kFirstTour + levels.size());
  std::vector<Merit> merits(fits.size());
  parallel_for(job, static_cast<Index>(fits.size()), 1, [&] {
    return [&](Index k, Index /*end*/) {
      Smoothness smoothness = smoothness_for(cloud, search, most_df);
      smoothness.df.reset();
      if (k == kPlain) smoothness.df = std::min(most_df, kPlainDf);
      Vector index = linear;
      if (k >= kFirstTour) {
        const Table& centers = levels[k - kFirstTour];
        const Polyline tour = connect(centers, short_tour(centers, closed), closed);
        index = index_on(tour, cloud, closed, job).arcs;
        // A coarse tour must give a coarse curve, or thick data would have only wandering ones.
        smoothness.most_df =
            std::min(most_df, std::max(kPlainDf, static_cast<double>(centers.rows())));
      }
      fits[k] = alternate(cloud, std::move(index), smoothness, search.stopping, job);
      merits[k] = merit_of(fits[k], cloud, closed);
    };
  });
  // A first component that shows no bend is a principal curve already, and plainer still.
  const bool is_unbent = fits[kFromLine].df < kLeastBentDf;
  return std::move(fits[best_merit(merits, is_unbent ? kFromLine : kPlain)]);
}

PrincipalFit through_every_point(const Cloud& cloud, bool closed, Job& job) {
  PrincipalFit fit;
  fit.line = connect(cloud.points, short_tour(cloud.points, closed), closed);
  fit.projection = index_on(fit.line, cloud, closed, job);
  fit.df = std::max(static_cast<double>(cloud.rows()), closed ? kFewestClosedDf : 2);
  fit.rounds = 1;
  fit.converged = true;
  return fit;
}

// Starts on a sample, and goes on to all rows from the best fit there.
PrincipalFit fit_in_stages(const Cloud& cloud, const Selection& rows, const PrincipalSearch& search,
                           Job& job) {
  const bool closed = search.closed;
  const Cloud sample = subset(cloud, rows);
  Smoothness smoothness = smoothness_for(sample, search);
  PrincipalFit draft = search.explore ? explore(sample, search, job)
                                      : alternate(sample, linear_index(sample, closed), smoothness,
                                                  search.stopping, job);
  const bool is_whole = sample.rows() == cloud.rows();
  if (is_whole && !search.explore) return draft;

  Vector index = is_whole ? std::move(draft.projection.arcs)
                          : index_on(draft.line.shifted(sample.offset), cloud, closed, job).arcs;
  smoothness.cost = cost_of_df(cloud.rows());
  if (!search.df) smoothness.most_df = grown_df(kRoomInDf * draft.df, sample.rows(), cloud.rows());
  return alternate(cloud, std::move(index), smoothness, search.stopping, job, draft.df);
}

// Turns a curve fitted along `axes` into one in all columns. The other directions are mostly noise
// and get a smoothness of their own: a shared one would be too stiff for the curve.
void lift(PrincipalFit& fit, const Table& axes, const Cloud& cloud, const PrincipalSearch& search,
          Job& job) {
  const Smoothness smoothness = smoothness_for(cloud, search, fit.df);
  const Spline rest = smooth(flattened(cloud, axes), fit.projection.arcs, smoothness, job).spline;
  const double turn = search.closed && fit.line.length() > 0 ? fit.line.length() : 1;
  Table vertices;
  multiply(fit.line.vertices(), axes, vertices);
  vertices.matrix() += rest.at(fit.line.arcs() / turn).matrix();
  if (search.closed) vertices.row(vertices.rows() - 1) = vertices.row(0);
  fit.line = Polyline(vertices);
  fit.projection = index_on(fit.line, cloud, search.closed, job);
  fit.error = mean(fit.projection.squared_distances, cloud.weights);
}

}  // namespace

PrincipalFit find_principal_curve(const Cloud& cloud, const PrincipalSearch& search, Job& job) {
  const bool closed = search.closed;
  if (cloud.rows() <= (search.df == 2.0 ? 2 : 3)) return through_every_point(cloud, closed, job);

  const Selection rows = thin(cloud.weights, kSampleRows);
  const Table axes = signal_axes(subset(cloud, rows));
  if (search.df == 2.0 || (!closed && axes.rows() == 1 && is_straight(cloud))) {
    PrincipalFit line =
        alternate(cloud, linear_index(cloud, false), Smoothness::fixed(2), kOneRound, job);
    line.converged = true;
    return line;
  }
  if (search.start) {
    return alternate(cloud, index_on(*search.start, cloud, closed, job).arcs,
                     smoothness_for(cloud, search), search.stopping, job);
  }
  if (!search.explore || axes.rows() == cloud.cols() || axes.rows() == 1) {
    return fit_in_stages(cloud, rows, search, job);
  }

  PrincipalFit fit = fit_in_stages(coordinates(cloud, axes), rows, search, job);
  lift(fit, axes, cloud, search, job);
  return fit;
}

}  // namespace localdr::curves
