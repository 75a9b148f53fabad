#pragma once

#include <vector>

#include "curves/principal_fit.hpp"
#include "curves/ribbon.hpp"

namespace localdr::curves {

/// What it takes to compare principal curves of the same points. Distance alone cannot: a curve
/// that snakes through a thick band comes nearer to the points, and orders them worse.
struct Merit : Ribbon {
  /// What its df and its turns cost, in the units of a log-likelihood per point.
  double complexity = 0;
};

/// Measures a fit. The error is raised to what a row that was not fitted could expect.
Merit merit_of(const PrincipalFit& fit, const Cloud& cloud, bool closed);

/// Returns the index of the best curve. `merits[0]` belongs to the stiff curve from the first
/// principal component. A curve may replace `fallback` only if it is clearly better than one of
/// those two.
Index best_merit(const std::vector<Merit>& merits, Index fallback);

}  // namespace localdr::curves
