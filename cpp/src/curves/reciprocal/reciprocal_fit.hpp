#pragma once

#include "curves/principal/principal_fit.hpp"
#include "curves/rows/axes.hpp"

namespace localdr::curves {

/// One of the two blocks, and how flexible its curve is.
struct CurveBlock {
  const Cloud& cloud;
  Smoothness smoothness;
};

struct BlockFit {
  Polyline line;
  /// Each row's arc length on `line`.
  Vector arcs;
  double df = 0;
};

struct ReciprocalFit {
  BlockFit x;
  BlockFit y;
  double correlation = 0;
  Index rounds = 0;
  bool converged = false;
};

/// Smooths each block on the other's index and projects it on that smooth, in turn, until neither
/// index moves. If they never rest, the round in which they agreed best is returned.
ReciprocalFit reciprocate(CurveBlock x, CurveBlock y, IndexPair start, Stopping stopping, Job& job);

/// The average of Y at each arc length of X.
Spline fit_inner_relation(const Cloud& y, const Vector& x_arcs, Job& job);

}  // namespace localdr::curves
