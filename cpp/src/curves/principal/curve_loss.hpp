#pragma once

#include <vector>

#include "curves/principal/principal_fit.hpp"

namespace localdr::curves {

/// Compares principal curves of the same points. Distance alone cannot: a curve that snakes through
/// a thick band comes nearer to the points, and orders them worse.
class CurveLoss {
 public:
  /// `cloud` must outlive this.
  CurveLoss(const Cloud& cloud, bool closed);

  /// The logarithm of the width of the band about the curve, plus costs for its df, for its turns,
  /// for tearing neighbouring rows apart and for running through empty space. Lower is better.
  double operator()(const PrincipalFit& fit) const;

 private:
  struct NearPair {
    Index a;
    Index b;
    double distance;
  };

  double tearing(const Vector& arcs, double length) const;
  double emptiness(const Polyline& line, const Vector& arcs) const;

  const Cloud& cloud_;
  bool closed_;
  Table sample_;
  std::vector<NearPair> pairs_;
};

}  // namespace localdr::curves
