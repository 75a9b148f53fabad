#include "curves/principal/principal_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "curves/geometry/ribbon.hpp"

namespace localdr::curves {
namespace {

// A point that hops between two stretches makes the rounds cycle, with a period up to this.
constexpr Index kLongestCycle = 8;

// The penalty depends on the unit of the index, which for a closed curve is one turn.
double stable_penalty(const PrincipalFit& fit, const Cloud& cloud, bool closed) {
  const double penalty = ribbon_about(fit.line, fit.arc_lengths(closed), cloud).stable_penalty;
  return closed && penalty > 0 ? penalty / std::pow(fit.line.length(), 3) : penalty;
}

}  // namespace

void PrincipalFit::project(const Cloud& cloud, bool closed, Job& job) {
  projection = index_on(line, cloud, closed, job);
  error = mean(projection.squared_distances, cloud.weights);
}

PrincipalFit alternate(const Cloud& cloud, Polyline start, Smoothness smoothness, Stopping stopping,
                       Job& job) {
  PrincipalFit fit;
  fit.line = std::move(start);
  fit.project(cloud, smoothness.closed, job);
  std::vector<double> errors;
  while (!fit.converged && fit.rounds < stopping.max_rounds) {
    if (!smoothness.df) smoothness.least_penalty = stable_penalty(fit, cloud, smoothness.closed);
    Smooth fitted = smooth(cloud, fit.projection.arcs, smoothness, job, fit.df);
    fit.df = fitted.df;
    if (!smoothness.closed && fit.df > kStraightDf) cut_tails(fitted, fit.projection.arcs);
    fit.line = fitted.trace();
    fit.project(cloud, smoothness.closed, job);
    if (++fit.rounds == kRoundsToChooseDf && !smoothness.df) smoothness.df = fit.df;

    const double allowed = stopping.tolerance * (fit.error + kNegligibleError * cloud.variance);
    fit.converged =
        std::isinf(stopping.tolerance) ||
        std::any_of(errors.end() - std::min(kLongestCycle, fit.rounds - 1), errors.end(),
                    [&](double earlier) { return std::abs(earlier - fit.error) <= allowed; });
    errors.push_back(fit.error);
  }
  return fit;
}

}  // namespace localdr::curves
