#pragma once

#include <vector>

#include "linalg/table.hpp"

namespace localdr {

/// How alike two points at a distance d are. Model files store these by number.
enum class KernelShape {
  /// exp(−d / 4), which can follow kinks and steps.
  kLaplace,
  /// (1 + d) exp(−d), for smooth curvature.
  kMatern,
};

/// Kernel ridge regression of one output, evaluated at the origin. An object is one thread's
/// workspace, and stops allocating once it is warm.
class KernelRidge {
 public:
  /// Takes one point a row, and finds how alike they are. `points` must outlive the calls below.
  void measure(const Table& points);
  /// Solves (K + R) α = y for a diagonal R, and returns the value at the origin. The ridges must be
  /// well above rounding.
  double fit(KernelShape shape, const RowArray& ridges, const RowArray& y);

  /// How much each point's y counts in the last fit's value at the origin.
  ConstRow weights_at_origin();
  /// The last fit's gradient at the origin, into a padded `out`. Laplace's fit has a kink at each
  /// point, which would make that mostly noise, so each d is first rounded to √(d² + kRounding²).
  static constexpr double kRounding = 0.2;
  void gradient_at_origin(double* out);
  /// The gradients of the last fit, which must be Laplace's, at its own points.
  Table gradients_at_points();

 private:
  /// Back-substitutes the column for the origin, 0, or that for y, 1.
  void find_coefficients(Index side = 1);

  const Table* points_ = nullptr;
  KernelShape shape_ = KernelShape::kLaplace;
  // Their product is the squared distances among the points and the origin, which comes last.
  Table left_;
  Table right_;
  // For each shape, the upper triangle of K + R, then each point's likeness to the origin, then y.
  Table kernels_[2];
  // U with UᵀU = K + R, and after it U⁻ᵀ times those two columns.
  Table factor_;
  Table coefficients_;
};

}  // namespace localdr
