#include "linalg/row_coordinates.hpp"

#include <limits>

#include "linalg/cholesky.hpp"
#include "linalg/lanczos.hpp"
#include "linalg/principal_axes.hpp"

namespace localdr {

std::optional<Table> row_coordinates(Table rows) {
  Table leading;
  split_off_axes(dominant_axes(rows), rows, leading);
  Table factor;
  row_products(rows, factor);
  // Rows that depend on others need a little that is their own.
  for (Index i = 0; i < factor.rows(); ++i)
    factor(i, i) += kRankTolerance * factor(i, i) + std::numeric_limits<double>::min();
  if (!cholesky(factor)) return std::nullopt;
  Table coordinates(rows.rows(), leading.cols() + factor.cols());
  coordinates.matrix().leftCols(leading.cols()) = leading.matrix();
  coordinates.matrix().rightCols(factor.cols()) = factor.matrix();
  return coordinates;
}

}  // namespace localdr
