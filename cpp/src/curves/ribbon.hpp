#pragma once

#include "curves/polyline.hpp"

namespace localdr::curves {

/// The shape of the points about a curve.
struct Ribbon {
  double length = 0;
  /// The length of an evenly filled ribbon with the same spread of arc lengths.
  double filled_length = 0;
  /// The typical squared distance from the curve.
  double error = 0;
  /// How many directions the points scatter in, at one place on the curve.
  double directions = 1;

  /// The most df with which the rounds keep to the middle of this ribbon.
  double stable_df() const;
};

/// `projection` is that of `cloud` on `line`, as `index_on` gives it.
Ribbon ribbon_about(const Polyline& line, const Projection& projection, const Cloud& cloud,
                    bool closed);

}  // namespace localdr::curves
