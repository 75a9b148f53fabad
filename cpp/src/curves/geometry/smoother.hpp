#pragma once

// An index is one number a row, which says where the row lies along a curve. Smoothing the points
// on an index gives a curve, and projecting them on that curve gives a new index.

#include <optional>

#include "curves/geometry/spline.hpp"

namespace localdr::curves {

/// The degrees of freedom (df) of a straight line.
constexpr double kStraightDf = 2;
/// The most df of any curve. The cost of a projection grows with them.
constexpr double kMostDf = 500;
/// A loop needs a center and one turn around it.
constexpr double kFewestClosedDf = 3;
/// With these, an open curve can bend once.
constexpr double kOneBendDf = 3;
/// With these, a loop hardly shrinks.
constexpr double kRoundLoopDf = 5;

/// An error below this share of the variance is mostly a polyline's own corners.
constexpr double kNegligibleError = 1e-6;

/// How flexible a smooth is. All columns share one penalty.
struct Smoothness {
  /// If empty, the df that minimise error / (1 − cost · df)², up to `most_df`.
  std::optional<double> df;
  /// What one degree of freedom costs. 1 / n is generalised cross-validation.
  double cost = 0;
  double most_df = kMostDf;
  bool closed = false;
  /// Automatic df keep λ in the penalty λ ∫ f″² at least this large, unless that allows no bend.
  double least_penalty = 0;

  static Smoothness fixed(double df) { return {df}; }
};

constexpr Smoothness kStraightLine{kStraightDf};

/// Up to this many rows leave nothing to smooth, so a curve passes through every one.
constexpr Index kMostInterpolatedRows = 3;

/// ½ ln n / n, the cost in the Bayesian information criterion. Plain cross-validation overfits a
/// curve, because the index was fitted to the same points.
double cost_of_df(Index rows);

struct Smooth {
  Spline spline;
  double df = 0;
  /// The mean squared residual.
  double error = 0;
  bool closed = false;

  /// A polyline close enough to the spline to stand for it.
  Polyline trace() const;
};

/// Regresses the points on their index. A closed smooth takes an index in [0, 1].
/// `expected_df` only saves passes over the rows, by choosing enough knots at once.
Smooth smooth(const Cloud& cloud, const Vector& index, const Smoothness& smoothness, Job& job,
              double expected_df = 0);

/// Noise carries a few rows past each end, and they draw the curve out into tails. A tail that
/// comes near another stretch takes rows from it, and so creeps on around the data. Rows slide past
/// an end anyway, so the tails are cut off.
void cut_tails(Smooth& fitted, const Vector& arcs);

/// A line in the coordinates along `axes`, in all columns. Its course in the other directions is a
/// smooth of `rest`, which the axes leave of the rows. That is mostly noise, and gets a smoothness
/// of its own: a shared one would be too stiff for the line.
Polyline lifted(const Polyline& line, const Table& axes, const Cloud& rest, const Vector& index,
                const Smoothness& smoothness, Job& job);

/// Projects the points, with arc lengths in the form that `smooth` takes as its index.
Projection index_on(const Polyline& line, const Cloud& cloud, bool closed, Job& job);

/// The most df that a smooth of all rows may take, if one of a sample took `df`. The best number
/// grows as the fifth root of the rows; a curve that takes more has begun to wander.
double grown_df(double df, Index sample_rows, Index rows);

}  // namespace localdr::curves
