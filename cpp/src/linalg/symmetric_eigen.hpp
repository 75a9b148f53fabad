#pragma once

// Written by hand because local fits want only the first few vectors, at every query and without
// allocating. Eigen finds them all, and from 50 rows on takes six to twelve times as long
// (bench/solvers_cpp). For all vectors of a large matrix Eigen is faster: use decompositions.hpp.

#include <vector>

#include "linalg/table.hpp"

namespace localdr {

/// An eigenvector's sign is free. This one makes its largest element positive, which is repeatable.
inline double leading_sign(const Row& vector) {
  return vector.maxCoeff() + vector.minCoeff() < 0 ? -1 : 1;
}

/// The largest eigenvalues of a symmetric matrix and their vectors, to rounding of the largest
/// element. It stops once those are known, and stops allocating once it is warm.
class SymmetricEigen {
 public:
  /// Reads the lower triangle of blocks (see simd::SymmetricKernels) and overwrites `matrix`.
  void solve(Table& matrix, Index count);

  /// For a matrix with this diagonal, and `coupling[i]` between rows i and i + 1. It is quickest if
  /// the large values come first.
  void solve_tridiagonal(const std::vector<double>& diagonal, const std::vector<double>& coupling,
                         Index count);

  /// In falling order.
  const Table& values() const { return values_; }
  double value(Index i) const { return values_(0, i); }
  /// One unit vector a row.
  const Table& vectors() const { return vectors_; }

 private:
  struct Rotation {
    Index row;
    double cosine;
    double sine;
  };

  void tridiagonalize(Table& matrix);
  Index count_above(double bound);
  Index split_off_unused_rows(Index count);
  void converge(Index first, Index count);
  void qr_step(Index last, bool aim_high);
  bool rest_is_below(Index last, double bound) const;
  Index solve_reduced(Index count, double scale);
  void reflect_vectors(const Table& reflectors, Index first);

  std::vector<double> diagonal_;
  std::vector<double> coupling_;  // between rows i and i + 1
  std::vector<Rotation> rotations_;
  std::vector<Index> found_;  // rows that hold an eigenvalue, largest first
  Table work_;
  Table values_;
  Table vectors_;
};

}  // namespace localdr
