#pragma once

#include "linalg/table.hpp"

namespace localdr {

/// Orthonormal directions, one a row, in falling order of their variance.
struct Axes {
  Table directions;
  Vector variances;
};

/// The leading `count` principal axes through the origin, or as many as the numerical rank allows.
/// A variance is the sum of the squared coordinates, so center and weigh the rows first.
Axes principal_axes(const Table& rows, Index count);

// The next two give rough axes, from a sample of the rows. They are exactly orthonormal, so they
// only make work quicker or more precise, and never change a result by more than rounding.

/// Up to `count` axes through the origin, one a row.
Table rough_axes(const Table& rows, Index count);

/// The axes, if there are any, along which the rows vary far more than along all others.
Table dominant_axes(const Table& rows);

/// Writes each row's coordinates on the axes, and leaves the rest of it in its place.
void split_off_axes(const Table& axes, Table& rows, Table& coordinates);

}  // namespace localdr
