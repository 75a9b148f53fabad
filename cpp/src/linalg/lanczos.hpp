#pragma once

// Lanczos' method with full reorthogonalisation, which Eigen does not have. It needs only products
// with the matrix, so a few axes of wide data cost neither a large matrix nor its decomposition.
// From 500 columns on that is over ten times as fast; see bench/solvers_cpp.

#include <functional>
#include <random>
#include <vector>

#include "linalg/decompositions.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace localdr {

/// An eigenvalue below this share of the largest is the rounding of a sum of squares.
constexpr double kRankTolerance = 1e-13;

/// out = A in, for a positive semidefinite A and padded vectors.
using Operator = std::function<void(const double* in, double* out)>;

/// The workspace of the function below. It stops allocating once it is warm.
class Lanczos {  // NOLINT(bugprone-random-generator-seed): the result must repeat
 public:
  void solve(const Operator& apply, Index size, Index count);
  /// False if it stopped at its limit of steps.
  bool has_converged() const;
  /// One row, in falling order.
  const Table& values() const { return eigen_.values(); }
  /// One unit vector a row.
  const Table& vectors() const { return vectors_; }

 private:
  void step(const Operator& apply);
  double draw_direction();
  double orthogonalize();

  Table basis_;
  Table next_;
  Table overlaps_;
  std::vector<double> diagonal_;
  std::vector<double> coupling_;
  double largest_ = 0;
  // The standard fixes its sequence, so every platform starts alike.
  std::minstd_rand random_;
  SymmetricEigen eigen_;
  Table vectors_;
};

/// The `count` largest eigenvalues of A, which has `size` rows, and their vectors.
Eigenpairs leading_eigenpairs(const Operator& apply, Index size, Index count);

/// Whether a matrix of products between rows or columns is quicker to form than to do without, for
/// `count` vectors. It has `size` values, and applying its factors instead reads `width` columns.
bool pays_to_form(Index size, Index width, Index count);

}  // namespace localdr
