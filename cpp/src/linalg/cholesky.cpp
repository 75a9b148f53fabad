#include "linalg/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "support/job.hpp"

namespace localdr {

bool cholesky(Table& matrix) {
  // Above this size one row's work is long enough to look for a cancellation.
  constexpr Index kLongRow = 256;
  const Index n = matrix.rows();
  for (Index i = 0; i < n; ++i) {
    double* row = matrix.data(i);
    for (Index j = 0; j < i; ++j) row[j] = (row[j] - dot(row, matrix.data(j), j)) / matrix(j, j);
    const double pivot = row[i] - squared_norm(row, i);
    if (!(pivot > 0)) return false;
    row[i] = std::sqrt(pivot);
    std::fill(row + i + 1, row + n, 0.0);
    if (i > kLongRow) checkpoint();
  }
  return true;
}

void solve_lower(const Table& lower, Table& values) {
  for (Index i = 0; i < lower.rows(); ++i) {
    for (Index j = 0; j < i; ++j)
      axpy(-lower(i, j), values.data(j), values.data(i), values.stride());
    values.row(i) *= 1 / lower(i, i);
  }
}

void invert_lower(const Table& lower, Table& inverse) {
  inverse.resize(lower.rows(), lower.rows());
  for (Index i = 0; i < lower.rows(); ++i) {
    combine_rows(lower.data(i), inverse, i, inverse.data(i));
    inverse(i, i) = -1;
    inverse.row(i) *= -1 / lower(i, i);
  }
}

}  // namespace localdr
