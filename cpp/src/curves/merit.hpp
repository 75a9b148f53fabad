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

/// Its error is that expected of a new point.
Merit merit_of(const PrincipalFit& fit, const Cloud& cloud, bool closed);

/// The place of the best. That is `fallback`, unless a better one also clearly beats it or the
/// first, which is the plain curve.
Index best_merit(const std::vector<Merit>& merits, Index fallback);

}  // namespace localdr::curves
