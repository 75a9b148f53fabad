#pragma once

#include "curves/geometry/curve_model.hpp"
#include "curves/reciprocal/reciprocal_fit.hpp"

namespace localdr::curves {

/// A curve, and the arc length in its frame at which its score is 0.
struct ScoredCurve {
  Curve curve;
  double origin;

  const Frame& frame() const { return curve.model().frame; }
  /// Arc lengths in the frame, which continue beyond the ends.
  Vector arcs(const MatrixView& values, Job& job, Report* report = nullptr) const;
  Vector to_scores(const Vector& arcs) const { return (arcs.array() - origin) * frame().unit(); }
  Vector to_arcs(const VectorView& scores) const {
    return scores.array() / frame().unit() + origin;
  }
};

/// One pair of reciprocal curves. What it leaves of each block, in that block's frame, is the data
/// of the next pair.
struct ReciprocalPair {
  ScoredCurve x;
  ScoredCurve y;
  /// The inner relation: from arc length in X's frame to a point in Y's.
  Spline inner;
  double correlation;
  Index rounds;
  bool converged;

  /// The rows of X less their projections.
  Table x_residuals(const MatrixView& values, const Vector& x_arcs) const;
  /// The rows of Y less their predictions.
  Table y_residuals(const MatrixView& values, const Vector& x_arcs) const;

  Record record() const;
  static ReciprocalPair from(const Record& record);
};

/// Fits a pair of curves to two blocks with the same rows.
class PairFitter {
 public:
  PairFitter(FramedBlock x, FramedBlock y, Job& job);

  ReciprocalPair fit(std::optional<double> df, Stopping stopping, Job& job) const;
  /// Of curves as flexible as those of `pair`, on rows that they were not fitted to.
  std::optional<double> held_out_correlation(const ReciprocalPair& pair, Stopping stopping,
                                             Job& job) const;

 private:
  FramedBlock x_;
  FramedBlock y_;
  /// One row for each sample, or no rows if there are no replicates.
  Cloud x_averages_;
  Cloud y_averages_;
};

}  // namespace localdr::curves
