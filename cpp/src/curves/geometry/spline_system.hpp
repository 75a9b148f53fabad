#pragma once

#include "curves/geometry/band_matrix.hpp"
#include "curves/geometry/spline.hpp"

namespace localdr::curves {

/// The normal equations of a P-spline (Eilers and Marx): weighted least squares with a penalty on
/// the second differences of the coefficients. One pass over the rows builds them; after that, no
/// cost depends on the rows.
///
/// `stiffness` is the logarithm of the penalty's weight, λ.
class SplineSystem {
 public:
  SplineSystem(const Cloud& cloud, const Vector& index, const Basis& basis, bool closed, Job& job);

  struct Solution {
    Table coefficients;
    /// The mean squared residual.
    double error;
  };

  /// From nearly interpolating to nearly `stiffest()`.
  Range stiffness_range() const;
  /// The trace of the smoothing matrix.
  double df(double stiffness);
  Solution solve(double stiffness);
  /// What the penalty leaves free: a straight line, or a point if the spline is closed.
  const Solution& stiffest() const { return line_; }

 private:
  Index slot(Index function) const;
  void remove_line(const Table& products, Table& sums);
  void factor(double stiffness);

  Index functions_;
  bool closed_;
  Index unknowns_;
  BandMatrix gram_;
  BandMatrix penalty_;
  BandMatrix factors_;
  BandMatrix inverse_;
  double factored_stiffness_;
  Table right_side_;  // of the departure from `line_`, which keeps a stiff system accurate
  Solution line_;
};

}  // namespace localdr::curves
