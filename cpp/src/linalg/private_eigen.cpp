// Compiled alone, never in a unity build. Every decomposition works on the one type `Dense`,
// because each further type would add seconds to the build.

#include "linalg/private_eigen.hpp"

#define Eigen localdr_eigen
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace localdr::private_eigen {
namespace {

using Dense = Eigen::MatrixXd;
using Stride = Eigen::OuterStride<>;

// Eigen stores by columns, so it sees each row as a column.
Eigen::Map<Dense, 0, Stride> as_columns(Rows<double> rows) {
  return {rows.data, rows.cols, rows.rows, Stride(rows.stride)};
}

Dense from_lower_triangle(Rows<const double> matrix) {
  Dense full(matrix.rows, matrix.rows);
  for (Eigen::Index i = 0; i < matrix.rows; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j)
      full(i, j) = full(j, i) = matrix.data[i * matrix.stride + j];
  }
  return full;
}

}  // namespace

bool eigendecompose(Rows<const double> matrix, double* values, Rows<double> vectors) {
  const Eigen::SelfAdjointEigenSolver<Dense> solver(from_lower_triangle(matrix));
  if (solver.info() != Eigen::Success) return false;
  for (Eigen::Index i = 0; i < vectors.rows; ++i) {
    const Eigen::Index rising = matrix.rows - 1 - i;
    values[i] = solver.eigenvalues()[rising];
    as_columns(vectors).col(i) = solver.eigenvectors().col(rising);
  }
  return true;
}

bool solve_positive_definite(Rows<const double> matrix, Rows<double> sides) {
  const Eigen::LLT<Dense> factor(from_lower_triangle(matrix));
  // Eigen reports success on a matrix that holds NaN.
  if (factor.info() != Eigen::Success || !factor.matrixLLT().diagonal().allFinite()) return false;
  Dense solutions = as_columns(sides);
  factor.solveInPlace(solutions);
  as_columns(sides) = solutions;
  return true;
}

}  // namespace localdr::private_eigen
