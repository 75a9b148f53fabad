#pragma once

#include "linalg/symmetric_eigen.hpp"

namespace localdr {

/// PLS has converged when a component would explain less than this share of y's standard
/// deviation. Further directions would be set by rounding, and would make T² arbitrary.
constexpr double kConvergedShare = 1e-12;

/// The input direction that covaries most with the outputs.
class PlsDirection {
 public:
  /// `cross` is YᵀWX. Returns its largest singular value; `direction` is valid if that is positive.
  double find(const Table& cross);

  const double* direction() const { return direction_.data(); }

 private:
  void find_output_weights(const Table& cross);

  Table direction_;
  Table weights_;
  Table products_;
  SymmetricEigen eigen_;
};

}  // namespace localdr
