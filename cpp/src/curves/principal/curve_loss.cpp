#include "curves/principal/curve_loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "curves/geometry/ribbon.hpp"

namespace localdr::curves {
namespace {

// The costs are in units of ln(width), so each says how much narrower a band must be to pay for it.
//
// The first U-turn needs a band that is 38% narrower, and later ones less. This cost also prefers a
// curve that goes straight over a crossing to one that rebounds there.
constexpr double kTurningCost = 0.7;
// Pulling a tenth of the neighbouring pairs to ten times their distance needs 37%. A higher cost
// would make a curve rebound at a crossing, since going straight on pulls more pairs apart.
constexpr double kTearingCost = 2;
// Running twice as far from the nearest rows needs 38%.
constexpr double kEmptinessCost = 0.7;
// That distance is measured from the projections of this many rows, since each takes a search.
constexpr Index kMeasuredFeet = 100;
// Neighbours are the nearest 1% of a sample, so that tearing does not depend on the number of rows.
constexpr Index kMeasuredRows = 400;
constexpr Index kNeighborsPerRow = 4;

}  // namespace

CurveLoss::CurveLoss(const Cloud& cloud, bool closed) : cloud_(cloud), closed_(closed) {
  const std::vector<Index> rows = thin(cloud.weights, kMeasuredRows).rows;
  sample_ = gather(cloud.points.matrix(), rows);
  const std::vector<Neighborhood> nearest = nearest_rows(sample_, sample_, 1 + kNeighborsPerRow);
  for (Index i = 0; i < sample_.rows(); ++i) {
    for (Index k = 0; k < nearest[i].size(); ++k) {
      const double distance = nearest[i].distances[k];
      if (distance > 0) pairs_.push_back({rows[i], rows[nearest[i].rows[k]], distance});
    }
  }
}

double CurveLoss::operator()(const PrincipalFit& fit) const {
  const Vector arcs = fit.arc_lengths(closed_);
  return std::log(ribbon_about(fit.line, arcs, cloud_).width) + cost_of_df(cloud_.rows()) * fit.df +
         kTurningCost * std::log(kTurn / 2 + fit.line.turns().sum()) +
         kTearingCost * tearing(arcs, fit.line.length()) +
         kEmptinessCost * emptiness(fit.line, arcs);
}

// The mean logarithm of the factor by which the curve lengthens the way between neighbours. The
// turns of a true spiral have empty space between them, but those of a snake touch.
double CurveLoss::tearing(const Vector& arcs, double length) const {
  double total = 0;
  for (const NearPair& pair : pairs_) {
    double along = std::abs(arcs[pair.a] - arcs[pair.b]);
    if (closed_) along = std::min(along, length - along);
    if (along > pair.distance) total += std::log(along / pair.distance);
  }
  return pairs_.empty() ? 0 : total / static_cast<double>(pairs_.size());
}

// The mean logarithm of the radius that holds a few rows, about the points that rows project to.
// A line through a thick S can have a band nearly as good as the S's own, but it crosses both
// hollows. A line through a blob stays among the rows.
double CurveLoss::emptiness(const Polyline& line, const Vector& arcs) const {
  const Table feet = line.at(Vector(arcs(thin(cloud_.weights, kMeasuredFeet).rows)));
  double total = 0;
  for (const Neighborhood& nearest : nearest_rows(sample_, feet, kNeighborsPerRow)) {
    const double radius = as_vector(nearest.distances).maxCoeff();
    total += std::log(std::max(radius, std::numeric_limits<double>::epsilon()));
  }
  return total / static_cast<double>(feet.rows());
}

}  // namespace localdr::curves
