#pragma once

// Written by hand because it must not allocate: every EM step of factor analysis, at every query,
// factors two small matrices in place. With their solves it takes half to most of Eigen's time; the
// factor alone is slower than Eigen's (bench/solvers_cpp). At `fit`, use decompositions.hpp.

#include "linalg/table.hpp"

namespace localdr {

/// Replaces a symmetric matrix, of which it reads the lower triangle, by the lower triangular L
/// with L Lᵀ equal to it. Returns false, leaving it spoiled, if it is not positive definite.
bool cholesky(Table& matrix);

/// values ← L⁻¹ values
void solve_lower(const Table& lower, Table& values);

/// inverse = L⁻¹. For many columns, a product with it is quicker than `solve_lower`.
void invert_lower(const Table& lower, Table& inverse);

}  // namespace localdr
