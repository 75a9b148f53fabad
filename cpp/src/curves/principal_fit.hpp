#pragma once

#include "curves/smoother.hpp"

namespace localdr::curves {

struct Stopping {
  Index max_rounds;
  double tolerance;
};

/// For a start that is the answer already.
constexpr Stopping kOneRound{1, 0};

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
};

/// Hastie and Stuetzle's algorithm: smooth the points on their index, project them on the smooth
/// for a new index, and repeat until their distance from the curve stops changing.
/// An automatic df is capped where the rounds stay stable, but not below `proven_df`.
PrincipalFit alternate(const Cloud& cloud, Vector index, Smoothness smoothness, Stopping stopping,
                       Job& job, double proven_df = 0);

}  // namespace localdr::curves
