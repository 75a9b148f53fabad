#pragma once

#include "linalg/table.hpp"

namespace localdr {

/// Makes the rows orthonormal in order, and drops each one whose new part is no longer than
/// `tolerance`. `transform` maps the old rows to the new ones.
void orthonormalize(Table& rows, double tolerance, Table& transform);

}  // namespace localdr
