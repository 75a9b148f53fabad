#include "linalg/decompositions.hpp"

#include <cassert>
#include <stdexcept>

#include "linalg/private_eigen.hpp"

namespace localdr {
namespace {

private_eigen::Rows<const double> to_read(const Table& table) {
  return {table.data(), table.rows(), table.cols(), table.stride()};
}

private_eigen::Rows<double> to_write(Table& table) {
  return {table.data(), table.rows(), table.cols(), table.stride()};
}

}  // namespace

Eigenpairs leading_eigenpairs(const Table& matrix, Index count) {
  assert(matrix.rows() == matrix.cols() && count <= matrix.rows());
  Eigenpairs pairs{RowArray(count), Table(count, matrix.cols())};
  if (count == 0) return pairs;
  const bool converged =
      private_eigen::eigendecompose(to_read(matrix), pairs.values.data(), to_write(pairs.vectors));
  if (!converged || !pairs.values.allFinite())
    throw std::runtime_error("a matrix that is not finite has no eigenvalues");
  return pairs;
}

std::optional<Table> solve_positive_definite(const Table& matrix, Table sides) {
  assert(matrix.rows() == matrix.cols() && sides.cols() == matrix.rows());
  if (!private_eigen::solve_positive_definite(to_read(matrix), to_write(sides)))
    return std::nullopt;
  return sides;
}

}  // namespace localdr
