// The Python tests build this with -march=native. It instantiates the same Eigen decompositions as
// the library, which would crash if the linker could mistake one copy for the other.

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <limits>
#include <stdexcept>

#include "check.hpp"
#include "linalg/decompositions.hpp"

using namespace localdr;
using check::difference;
using check::random_matrix;
using Dense = Eigen::MatrixXd;

namespace {

Dense positive_definite(Index n) {
  const Dense rows = random_matrix(2 * n + 3, n, 1);
  return rows.transpose() * rows / static_cast<double>(rows.rows());
}

// Whatever lies above the diagonal must not be read.
Table lower_triangle(const Dense& matrix) {
  Table table(matrix);
  for (Index i = 0; i < table.rows(); ++i)
    table.row(i).tail(table.cols() - 1 - i) = std::numeric_limits<double>::quiet_NaN();
  return table;
}

}  // namespace

TEST(eigenpairs_fall_and_agree_with_the_callers_eigen) {
  for (const Index n : {1, 2, 9, 70}) {
    const Dense matrix = positive_definite(n);
    const Eigen::SelfAdjointEigenSolver<Dense> reference(matrix);
    for (const Index count : {Index{0}, (n + 1) / 2, n}) {
      const auto [values, vectors] = leading_eigenpairs(lower_triangle(matrix), count);
      const Dense v = vectors.matrix();
      CHECK(difference(values.matrix(), reference.eigenvalues().reverse().head(count).transpose()) <
            1e-12);
      CHECK(difference(v * matrix, values.matrix().asDiagonal() * v) < 1e-12);
      CHECK(difference(v * v.transpose(), Dense::Identity(count, count)) < 1e-12);
    }
  }
}

TEST(a_matrix_that_is_not_finite_is_reported) {
  Table matrix(positive_definite(5));
  matrix(3, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK(!solve_positive_definite(matrix, Table(1, 5)));
  bool thrown = false;
  try {
    leading_eigenpairs(matrix, 2);
  } catch (const std::runtime_error&) {
    thrown = true;
  }
  CHECK(thrown);
}

TEST(positive_definite_systems_are_solved_and_others_refused) {
  for (const Index n : {1, 9, 70}) {
    const Dense matrix = positive_definite(n);
    const Dense sides = random_matrix(n, 3, 2);
    const Dense expected = Eigen::LLT<Dense>(matrix).solve(sides);
    const auto solutions =
        solve_positive_definite(lower_triangle(matrix), Table(sides.transpose()));
    CHECK(difference(solutions.value_or(Table()).matrix(), expected.transpose()) < 1e-11);
    CHECK(!solve_positive_definite(Table(-matrix), Table(sides.transpose())));
  }
}
