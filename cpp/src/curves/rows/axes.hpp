#pragma once

#include "curves/rows/cloud.hpp"
#include "linalg/principal_axes.hpp"

namespace localdr::curves {

/// A search in more directions would be slow.
constexpr Index kMostSignalAxes = 32;

/// The leading `count` principal axes, or as many as the numerical rank allows but at least one.
Axes principal_axes(const Cloud& cloud, Index count);

/// The principal axes of a sample that stand out from the noise in all the other directions, within
/// limits that keep a search for a curve quick. If none stands out, as many as the limits allow.
Table signal_axes(const Cloud& all);

/// Whether the points lie on one line, up to rounding.
bool is_straight(const Cloud& cloud);

/// One score a row for each of two blocks.
struct IndexPair {
  Vector x;
  Vector y;
};

/// The first pair of PLS scores, standardised: the projections with the largest covariance.
IndexPair pls_scores(const Cloud& x, const Cloud& y);

/// The coordinates along `axes`, each with variance 1.
Cloud whitened(const Cloud& cloud, const Axes& axes);

}  // namespace localdr::curves
