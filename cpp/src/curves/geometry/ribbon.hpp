#pragma once

#include "curves/geometry/polyline.hpp"

namespace localdr::curves {

/// The band that the rows form about a curve.
struct Ribbon {
  /// The root mean square distance from the curve, as a geometric mean along it. A few distant
  /// rows or one wide part change it little, so a detour to them gains little.
  double width = 0;
  /// The least λ in the penalty λ ∫ f″² with which smoothing and projecting keep to the middle of
  /// the band. With less, the curve drifts into a snake that fills it.
  double stable_penalty = 0;
};

/// `arcs` holds the arc length of each row on `line`.
Ribbon ribbon_about(const Polyline& line, const Vector& arcs, const Cloud& cloud);

}  // namespace localdr::curves
