#pragma once

#include "curves/geometry/smoother.hpp"

namespace localdr::curves {

/// Orthonormal directions, one a row and possibly none, in which the points scatter widely but
/// hardly depend on `index`.
///
/// A curve's slope along such a direction is only sampling error, yet projection multiplies it by
/// the wide scatter, which then swamps the index. A curve is therefore kept flat along them.
Table nuisance_axes(const Cloud& cloud, const Vector& index, Job& job);

}  // namespace localdr::curves
