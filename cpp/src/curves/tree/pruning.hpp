#pragma once

// A branch is kept if it leads its rows well clear of the scatter about it.

#include "curves/tree/tree.hpp"

namespace localdr::curves {

/// How far a branch must lead, in standard deviations of that scatter. One that only takes a share
/// of a round or evenly filled cloud seldom gets so far.
constexpr double kLeastBranchReach = 3;

/// Removes some of the branches that the held-out rows do not bear out. Returns whether it did: the
/// others gain those rows, and must then be smoothed and judged again.
bool prune(Tree& tree, const Sample& held_out);

/// The standard deviation of these rows about a line, in the direction in which it is greatest.
double widest_scatter(const Polyline& line, const Table& points, const Selection& rows,
                      const Vector& arcs);

/// The distance that the outer quarter of a branch's rows exceeds.
double outer_reach(const Vector& distances, const Vector& weights);

}  // namespace localdr::curves
