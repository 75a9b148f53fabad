#include <cmath>

#include "check.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/symmetric_eigen.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;

namespace {

// A reflection of a diagonal matrix, so that the eigenvalues are known.
Matrix with_eigenvalues(const Vector& values) {
  const Index n = values.size();
  const Matrix v = random_matrix(n, 1, 5).normalized();
  const Matrix reflection = Matrix::Identity(n, n) - 2 * v.lazyProduct(v.transpose());
  const Matrix scaled = reflection * values.asDiagonal();
  return scaled.lazyProduct(reflection);
}

void check_leading_pairs(const Matrix& matrix, const Vector& falling, Index count) {
  Table work(matrix);
  SymmetricEigen eigen;
  eigen.solve(work, count);
  const Matrix vectors = eigen.vectors().matrix();
  const double tolerance = 1e-13 * falling.cwiseAbs().maxCoeff();
  CHECK(difference(vectors.lazyProduct(vectors.transpose()), Matrix::Identity(count, count)) <
        1e-13);
  for (Index i = 0; i < count; ++i) {
    CHECK(std::abs(eigen.value(i) - falling[i]) <= tolerance);
    CHECK(difference(vectors.row(i).lazyProduct(matrix), falling[i] * vectors.row(i)) <= tolerance);
  }
}

}  // namespace

TEST(eigenpairs_of_spread_graded_repeated_and_zero_spectra) {
  for (const Index n : {1, 2, 3, 8, 9, 40}) {
    const Vector spread = Vector::LinSpaced(n, 3, -2);
    const Vector graded = 1e200 * Vector::LinSpaced(n, 0, -60).array().exp();
    const Vector repeated = spread.array().floor();
    for (const Vector& values : {spread, graded, repeated, Vector(Vector::Zero(n))}) {
      for (const Index count : {Index{1}, (n + 3) / 4, (n + 1) / 2, n}) {
        check_leading_pairs(with_eigenvalues(values), values, count);
        check_leading_pairs(values.asDiagonal(), values, count);
      }
    }
  }
}

TEST(cholesky_solves_and_refuses_an_indefinite_matrix) {
  const Matrix matrix = with_eigenvalues(Vector::LinSpaced(11, 5, 1));
  const Matrix solution = random_matrix(11, 3, 1);
  Table lower(matrix);
  Table values(matrix.lazyProduct(solution));
  CHECK(cholesky(lower));
  solve_lower(lower, values);
  solve_lower_transposed(lower, values);
  CHECK(difference(values.matrix(), solution) < 1e-13);

  Table indefinite(with_eigenvalues(Vector::LinSpaced(11, 5, -1)));
  CHECK(!cholesky(indefinite));
}
