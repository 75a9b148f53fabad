// The hand-written solvers against known answers and against Eigen, and the checked products.

#include <cmath>
#include <vector>

#include "check.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/convex_weights.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/gram_schmidt.hpp"
#include "linalg/products.hpp"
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

// The inner products of the rows of a with those of b.
Matrix inner(const MatrixView& a, const MatrixView& b) { return a.lazyProduct(b.transpose()); }

Matrix positive_definite(Index n, unsigned seed) {
  const Matrix rows = random_matrix(n, 2 * n + 3, seed);
  return inner(rows, rows) / static_cast<double>(rows.cols());
}

Matrix solved_by_eigen(const Matrix& matrix, const Matrix& sides) {
  return solve_positive_definite(Table(matrix), Table(sides)).value_or(Table()).matrix();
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

// (L Lᵀ)⁻¹ values, by way of both the solve and the inverse.
static Table solved(const Table& lower, Table values) {
  solve_lower(lower, values);
  Table inverse;
  invert_lower(lower, inverse);
  Table solution;
  multiply_transpose_by(inverse, values, solution);
  return solution;
}

TEST(cholesky_solves_and_refuses_an_indefinite_matrix) {
  const Matrix matrix = with_eigenvalues(Vector::LinSpaced(11, 5, 1));
  const Matrix solution = random_matrix(11, 3, 1);
  Table lower(matrix);
  Table values(matrix.lazyProduct(solution));
  CHECK(cholesky(lower));
  CHECK(difference(solved(lower, values).matrix(), solution) < 1e-13);

  Table indefinite(with_eigenvalues(Vector::LinSpaced(11, 5, -1)));
  CHECK(!cholesky(indefinite));
}

TEST(leading_eigenpairs_agree_with_eigen) {
  for (const Index n : {2, 7, 33, 90}) {
    const Matrix matrix = positive_definite(n, 1);
    for (const Index count : {Index{1}, (n + 4) / 5, n}) {
      const Eigenpairs expected = leading_eigenpairs(Table(matrix), count);
      Table work(matrix);
      SymmetricEigen eigen;
      eigen.solve(work, count);
      for (Index i = 0; i < count; ++i)
        CHECK(std::abs(eigen.value(i) - expected.values[i]) < 1e-12);
      const Matrix cosines = inner(eigen.vectors().matrix(), expected.vectors.matrix());
      CHECK(difference(cosines.cwiseAbs(), Matrix::Identity(count, count)) < 1e-10);
    }
  }
}

TEST(cholesky_agrees_with_eigen) {
  for (const Index n : {1, 5, 8, 41}) {
    const Matrix matrix = positive_definite(n, 2);
    const Matrix sides = random_matrix(11, n, 3);
    Table lower(matrix);
    Table values(sides.transpose());
    CHECK(cholesky(lower));
    CHECK(difference(solved(lower, values).matrix().transpose(), solved_by_eigen(matrix, sides)) <
          1e-11);
  }
}

TEST(gram_schmidt_gives_orthonormal_rows_that_span_the_old_ones) {
  for (const Index rank : {1, 4, 9}) {
    const Matrix rows = inner(random_matrix(9, rank, 4), random_matrix(21, rank, 5));
    Table basis(rows);
    Table transform;
    orthonormalize(basis, 1e-10, transform);
    CHECK(basis.rows() == rank);
    const Matrix found = basis.matrix().transpose();
    CHECK(difference(inner(basis.matrix(), basis.matrix()), Matrix::Identity(rank, rank)) < 1e-11);
    CHECK(difference(inner(rows, inner(found, found)), rows) < 1e-11);
    CHECK(difference(transform.matrix().lazyProduct(rows), basis.matrix()) < 1e-11);
  }
}

// The optimum solves a linear system on the rows that it uses, and no other row would lower it.
TEST(convex_weights_agree_with_eigen_on_their_support) {
  constexpr double kRidge = 0.01;
  for (const unsigned seed : {1U, 2U, 3U}) {
    const Index n = 25;
    const Matrix errors = random_matrix(n, 40, seed).rowwise() + random_matrix(1, 40, 9).row(0);
    Matrix form = inner(errors, errors);
    form.diagonal() *= 1 + kRidge;
    const Matrix weights = convex_weights(Table(errors), kRidge, 0).matrix();
    std::vector<Index> used;
    for (Index i = 0; i < n; ++i) {
      if (weights(0, i) != 0) used.push_back(i);
    }
    const auto count = static_cast<Index>(used.size());
    CHECK(count < n);
    CHECK(weights.minCoeff() >= 0);
    const Matrix expected = solved_by_eigen(form(used, used), Matrix::Ones(1, count));
    CHECK(difference(weights(0, used), expected / expected.sum()) < 1e-10);
    const Matrix gradient = inner(weights, form);
    CHECK(gradient.minCoeff() > inner(gradient, weights)(0, 0) - 1e-9);
  }
}

TEST(products_of_parts_of_tables) {
  const Matrix a = random_matrix(13, 11, 1);
  const Matrix b = random_matrix(13, 19, 2);
  const Table left(a);
  const Table right(b);
  Table c;
  multiply(transposed(columns_of(left, 3, 5)), right, c);
  Matrix expected = a.middleCols(3, 5).transpose().lazyProduct(b);
  CHECK(difference(c.matrix(), expected) < 1e-13);
  add_product(rows_of(left, 2, 5), rows_of(right, 1, 11), c);
  expected += a.middleRows(2, 5).lazyProduct(b.middleRows(1, 11));
  CHECK(difference(c.matrix(), expected) < 1e-13);
  multiply_into(rows_of(left, 0, 2), rows_of(right, 0, 11), c, 3);
  expected.bottomRows(2) = a.topRows(2).lazyProduct(b.topRows(11));
  CHECK(difference(c.matrix(), expected) < 1e-13);
}

TEST(pair_products_leave_the_padding_zero) {
  for (const Index p : {1, 2, 5, 9, 15}) {
    const Table x(random_matrix(4, p, 1));
    Table pairs;
    pair_products(rows_of(x, 1, 3), pairs);
    CHECK(pairs.rows() == 3);
    for (Index i = 0; i < 3; ++i) {
      Index position = 0;
      for (Index j = 0; j < p; ++j) {
        for (Index k = 0; k <= j; ++k) CHECK(pairs(i, position++) == x(i + 1, j) * x(i + 1, k));
      }
      for (; position < pairs.stride(); ++position) CHECK(pairs(i, position) == 0);
    }
  }
}

TEST(products_with_chosen_rows) {
  const Matrix full = positive_definite(20, 1);
  const std::vector<Index> chosen = {17, 3, 4, 0, 9, 12, 8, 19, 1, 6};
  const Table factors(random_matrix(2, 10, 2));
  Table part;
  Table out(2, 10);
  gather_symmetric(Table(full), chosen.data(), 10, part);
  multiply_symmetric(part, factors.data(0), out.data(0), Sweep::kDown);
  multiply_symmetric(part, factors.data(1), out.data(1), Sweep::kUp);
  CHECK(difference(out.matrix(), inner(factors.matrix(), full(chosen, chosen))) < 1e-13);

  combine_chosen_rows(factors, Table(full), chosen.data(), out);
  const Matrix rows = full(chosen, Eigen::seqN(0, 20));
  CHECK(difference(out.matrix(), factors.matrix().lazyProduct(rows)) < 1e-13);
}
