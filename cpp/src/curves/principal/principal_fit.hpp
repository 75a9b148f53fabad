#pragma once

#include <limits>

#include "curves/geometry/smoother.hpp"

namespace localdr::curves {

struct Stopping {
  Index max_rounds;
  double tolerance;
};

/// For a start that is the answer already, so that one round counts as converged.
constexpr Stopping kOneRound{1, std::numeric_limits<double>::infinity()};

/// A curve that is only a start for another need not settle more finely than this.
constexpr double kStartTolerance = 1e-2;

/// After this many rounds an automatic df stays as it is, so that the rounds can settle.
constexpr Index kRoundsToChooseDf = 10;

struct PrincipalFit {
  Polyline line;
  /// Each row's place on `line`, as `index_on` gives it.
  Projection projection;
  /// The mean squared distance.
  double error = 0;
  double df = 0;
  Index rounds = 0;
  bool converged = false;

  /// Sets `projection` and `error` from `line`.
  void project(const Cloud& cloud, bool closed, Job& job);
  /// `projection.arcs` as lengths: those of a closed curve are shares of one turn.
  Vector arc_lengths(bool closed) const { return projection.arcs * (closed ? line.length() : 1); }
};

/// Hastie and Stuetzle's algorithm: smooth the points on their index, project them on the smooth
/// for a new index, and repeat until their distance from the curve stops changing.
/// Automatic df are kept low enough for the rounds to be stable.
PrincipalFit alternate(const Cloud& cloud, Polyline start, Smoothness smoothness, Stopping stopping,
                       Job& job);

}  // namespace localdr::curves
