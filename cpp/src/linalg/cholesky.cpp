#include "linalg/cholesky.hpp"

#include <algorithm>
#include <utility>

#include "support/job.hpp"

namespace localdr {

bool upper_cholesky(const Table& matrix, Table& upper) {
  constexpr Index kRowsBetweenCheckpoints = 128;
  upper.resize(matrix.rows(), matrix.cols());
  for (Index first = 0; first < matrix.rows(); first += kRowsBetweenCheckpoints) {
    if (first > 0) checkpoint();
    const Index end = std::min(first + kRowsBetweenCheckpoints, matrix.rows());
    if (!simd::kernels().symmetric.factor(matrix.in(), upper.out(), first, end, matrix.cols()))
      return false;
  }
  return true;
}

bool cholesky(Table& matrix) {
  mirror_triangle(matrix);
  if (!upper_cholesky(matrix, matrix)) return false;
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < i; ++j) matrix(i, j) = std::exchange(matrix(j, i), 0);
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
