#pragma once

#include <algorithm>
#include <limits>

#include "io/record.hpp"
#include "linalg/table.hpp"

namespace localdr {

/// The nearest finite number.
inline double clamp_to_finite(double value) {
  return std::clamp(value, std::numeric_limits<double>::lowest(),
                    std::numeric_limits<double>::max());
}

/// Whether two values differ by no more than the rounding of a double, or one is the other after
/// it has been stored in single precision. Neither is a signal to scale up.
bool same_to_rounding(double a, double b);

/// The map from the original units to the scaled units that fits work in. Even without
/// standardising, it divides all columns by one power of two, so that no square overflows.
/// A constant column maps to zero, which removes it from every distance and fit.
class Scaling {
 public:
  Scaling() = default;
  /// It does not look at rows of weight 0.
  Scaling(const MatrixView& values, const VectorView& weights, bool standardize);
  /// For indicators that are 1 in these shares of the rows. It does not standardise them.
  explicit Scaling(const RowArray& shares);
  Scaling(const Record& record, Index cols);
  Record record() const;

  /// A smaller weight would cost digits, and change nothing.
  static constexpr double kLeastWeight = 1e-4;
  /// A copy whose factors are multiplied by weights from kLeastWeight to 1.
  Scaling weighted(const RowArray& weights) const;
  /// A copy that divides each column by its own unit, which must be positive where it varies.
  Scaling in_units(const RowArray& units) const;
  bool is_weighted() const { return weights_.size() > 0; }

  Index cols() const { return origin_.cols(); }
  bool standardizes() const { return standardize_; }
  bool varies(Index col) const { return factors_(0, col) > 0; }

  /// out = (row − anchor) ∘ factors, cut off far beyond any data so that later sums stay finite.
  void offset(const double* row, const double* anchor, double* out) const;
  void apply(const double* row, double* out) const { offset(row, origin_.data(), out); }
  void apply(const MatrixView& rows, Table& out) const;

  /// Whether a row has another value in a column that was constant.
  bool moves_a_constant(const double* row) const;
  /// Whether new training rows of positive weight leave the constant columns constant and the
  /// others in range.
  bool suits(const MatrixView& rows, const VectorView& weights) const;
  bool in_range(const MatrixView& rows, const VectorView& weights) const;

  /// A median, so that an outlier costs the other rows no digits.
  const Table& origin() const { return origin_; }
  /// The weighted standard deviation. It and the next two are zero for a constant column.
  ConstRow spreads() const { return spreads_.row(); }
  /// One scaled unit in the original units, and its inverse.
  ConstRow units() const { return units_.row(); }
  const Table& factors() const { return factors_; }
  /// One scaled unit in the units that the user asked for: 1 when standardising.
  double common_unit() const { return common_unit_; }

  /// The rounding error to expect in each column of values around `anchor`, given their mean
  /// offset from it and their variance in scaled units. Zero where they do not vary.
  void rounding(const double* anchor, const double* means, const double* variances,
                double* out) const;
  double rounding(Index col, double anchor, double mean, double variance) const;
  /// A bound on the length of those errors, for rows with this mean squared offset from `anchor`.
  double most_rounding(const double* anchor, double mean_square) const;

 private:
  void set_units();

  Table origin_;
  Table spreads_;
  bool standardize_ = true;
  RowArray own_units_;
  RowArray weights_;
  Table units_;
  Table factors_;
  double common_unit_ = 1;
};

}  // namespace localdr
