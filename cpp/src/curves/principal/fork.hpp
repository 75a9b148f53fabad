#pragma once

#include <optional>

#include "curves/rows/cloud.hpp"

namespace localdr::curves {

/// Tests whether, in the minimum spanning tree of a few hundred points at most, a stem leads from
/// `root` to a place where two long branches part. If so it gives the length of the path to each
/// point, capped at the end of the shorter branch, beyond which there is nothing to average.
std::optional<Vector> depths_in_fork(const Table& points, Index root);

}  // namespace localdr::curves
