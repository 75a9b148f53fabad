#pragma once

// The only way into Eigen's decompositions. Call them through decompositions.hpp.
//
// A program built with other vector flags may instantiate the same Eigen templates as the library,
// and the linker keeps one copy of each, although the two disagree about alignment. So
// private_eigen.cpp renames Eigen's namespace, and this header names no Eigen type.

#include <cstddef>

namespace localdr::private_eigen {

/// A row-major matrix.
template <class Value>
struct Rows {
  Value* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t cols;
  std::ptrdiff_t stride;
};

/// Writes the `vectors.rows` largest eigenvalues, falling, and their vectors. Reads the lower
/// triangle. Returns false if the iteration does not converge.
bool eigendecompose(Rows<const double> matrix, double* values, Rows<double> vectors);

/// Replaces each row b of `sides` by matrix⁻¹ b. Reads the lower triangle. Returns false, and
/// changes nothing, if the matrix is not positive definite.
bool solve_positive_definite(Rows<const double> matrix, Rows<double> sides);

}  // namespace localdr::private_eigen
