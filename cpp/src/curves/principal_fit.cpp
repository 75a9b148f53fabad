#include "curves/principal_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "curves/ribbon.hpp"

namespace localdr::curves {
namespace {

// A point that hops between two stretches makes the rounds cycle, with a period up to this.
constexpr Index kLongestCycle = 8;
// Distances below a thousandth of the spread are mostly the polyline's own corners.
constexpr double kNegligibleError = 1e-6;
// However thick the ribbon, a curve may bend once, and a loop need not shrink much.
constexpr double kFewestBentDf = 3;
constexpr double kFewestLoopDf = 5;

// Noise carries a few rows past each end, and they draw the curve out into tails. A tail that comes
// near another stretch takes rows from it, and so creeps on around the data. Rows slide past an end
// anyway, so the tails are cut off.
void cut_tails(Smooth& fitted, const Vector& arcs) {
  constexpr double kMostRows = 0.01;
  // In distances from the curve. A longer tail is a sparse part of the curve itself.
  constexpr double kLongestTail = 2;
  const Range inner = central_range(arcs, kMostRows);
  if (inner.span() == 0) return;
  const double longest = kLongestTail * std::sqrt(fitted.error);
  Range& domain = fitted.spline.domain;
  domain = {std::min(inner.low, domain.low + longest), std::max(inner.high, domain.high - longest)};
}

}  // namespace

PrincipalFit alternate(const Cloud& cloud, Vector index, Smoothness smoothness, Stopping stopping,
                       Job& job, double proven_df) {
  PrincipalFit fit;
  fit.projection.arcs = std::move(index);
  std::vector<double> errors;
  const double most_df = smoothness.most_df;
  const double safe_df = std::max(proven_df, smoothness.closed ? kFewestLoopDf : kFewestBentDf);
  while (!fit.converged && fit.rounds < stopping.max_rounds) {
    if (fit.rounds > 0 && !smoothness.df) {
      const Ribbon ribbon = ribbon_about(fit.line, fit.projection, cloud, smoothness.closed);
      smoothness.most_df = std::min(most_df, std::max(ribbon.stable_df(), safe_df));
    }
    Smooth fitted = smooth(cloud, fit.projection.arcs, smoothness, job, fit.df);
    fit.df = fitted.df;
    if (!smoothness.closed && fit.df > 2) cut_tails(fitted, fit.projection.arcs);
    fit.line = fitted.trace();
    fit.projection = index_on(fit.line, cloud, smoothness.closed, job);
    fit.error = mean(fit.projection.squared_distances, cloud.weights);
    if (++fit.rounds == kRoundsToChooseDf && !smoothness.df) smoothness.df = fit.df;

    const double allowed = stopping.tolerance * (fit.error + kNegligibleError * cloud.variance);
    fit.converged =
        std::any_of(errors.end() - std::min(kLongestCycle, fit.rounds - 1), errors.end(),
                    [&](double earlier) { return std::abs(earlier - fit.error) <= allowed; });
    errors.push_back(fit.error);
  }
  return fit;
}

}  // namespace localdr::curves
