#pragma once

#include "linalg/table.hpp"
#include "localdr/preprocess.hpp"

namespace localdr {

/// A Savitzky–Golay step as a linear map of rows.
class PolynomialFilter {
 public:
  /// Refuses a step that is not valid, or whose window is longer than the rows.
  PolynomialFilter(const SavitzkyGolay& step, Index cols);

  /// Both rows have room for a vector past their end, where `out` is left unspecified. It
  /// overwrites `row`.
  void apply(double* row, double* out) const;
  /// The transpose of that map.
  void pull_back(const double* slopes, double* out) const;

 private:
  Index window() const { return basis_.cols(); }
  Index edge() const { return window() / 2; }

  Index cols_;
  bool smooths_;
  // Orthonormal polynomials, one a row, at the places of a window; and their derivatives there.
  Table basis_;
  Table derivatives_;
  // The weights of a window's values in the result at its middle.
  RowArray middle_;
};

}  // namespace localdr
