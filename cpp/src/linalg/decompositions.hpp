#pragma once

// Eigen's decompositions, for work that is done once at `fit`. They allocate, use the baseline
// instruction set, and cannot be cancelled part-way.

#include <optional>

#include "linalg/table.hpp"

namespace localdr {

struct Eigenpairs {
  /// In falling order.
  RowArray values;
  /// One unit vector a row. Their signs are arbitrary.
  Table vectors;
};

/// The `count` largest eigenvalues of a symmetric matrix, of which it reads the lower triangle,
/// and their vectors. Throws std::runtime_error if the matrix is not finite.
Eigenpairs leading_eigenpairs(const Table& matrix, Index count);

/// One row matrix⁻¹ b for each row b of `sides`, or nothing if the matrix, of which it reads the
/// lower triangle, is not positive definite.
std::optional<Table> solve_positive_definite(const Table& matrix, Table sides);

}  // namespace localdr
