#pragma once

// Written by hand because it must not allocate: a query's kernel members and every EM step of
// factor analysis factor small matrices. bench/solvers_cpp times it beside Eigen's. At `fit`, use
// decompositions.hpp.

#include "linalg/table.hpp"

namespace localdr {

/// For `matrix` = [A B] with a symmetric A, of which it reads the upper triangle of blocks, writes
/// [U U⁻ᵀB] with UᵀU = A. Left of its diagonal, `upper` is unspecified. It may be `matrix` itself.
/// Returns false if A is not positive definite.
bool upper_cholesky(const Table& matrix, Table& upper);

/// Replaces a symmetric matrix, of which it reads the lower triangle, by the lower triangular L
/// with L Lᵀ equal to it. Returns false, leaving it spoiled, if it is not positive definite.
bool cholesky(Table& matrix);

/// values ← L⁻¹ values
void solve_lower(const Table& lower, Table& values);

/// inverse = L⁻¹. For many columns, a product with it is quicker than `solve_lower`.
void invert_lower(const Table& lower, Table& inverse);

}  // namespace localdr
