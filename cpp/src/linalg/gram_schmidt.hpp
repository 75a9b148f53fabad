#pragma once

// Written by hand because joint PCA and factor analysis run it at every query, where it must not
// allocate and is three to five times as fast as Eigen's QR (bench/solvers_cpp).

#include "linalg/table.hpp"

namespace localdr {

/// Makes the rows orthonormal in order, and drops each one whose new part is no longer than
/// `tolerance`. `transform` maps the old rows to the new ones.
void orthonormalize(Table& rows, double tolerance, Table& transform);

}  // namespace localdr
