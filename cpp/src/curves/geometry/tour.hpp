#pragma once

#include <vector>

#include "linalg/table.hpp"

namespace localdr::curves {

/// An order of a few hundred points at most that makes a short path with gentle turns, or such a
/// loop if `closed`. Unlike a path in a spanning tree it must visit every point, so a bridge
/// between two arms of a spiral is no shortcut; and the cost of turns takes it straight over a
/// crossing.
///
/// If there are `tolls`, one a point, a link costs its length times the greater toll of its ends.
std::vector<Index> short_tour(const Table& points, bool closed, const Vector& tolls = {});

}  // namespace localdr::curves
