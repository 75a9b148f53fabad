#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "io/record.hpp"

namespace localdr {

/// Stands for a value that is missing or has been taken out.
constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

/// So many queries stay in cache, and share each pass over some principal components.
constexpr Index kRowsInBlock = 24;
/// With fewer rows for each, principal components would fit the noise of those rows.
constexpr Index kRowsPerAxis = 3;

/// How the columns of X vary together: a Gaussian whose covariance is some principal components
/// plus equal noise in all other directions. It fills gaps, and finds readings that the rest of
/// their row contradicts. Rows are in the original units.
class ColumnModel {
 public:
  /// The rows worth fitting to, for this many columns.
  static Index useful_rows(Index cols);

  /// NaN marks a missing value. A few wild values do little harm.
  explicit ColumnModel(const Matrix& rows);
  ColumnModel(const Record& record, Index cols);
  Record record() const;

  /// Replaces each NaN by its mean given the row's other values.
  void fill(double* row) const;
  /// The standard deviation that filling `gaps` adds to slopes · x.
  double fill_deviation(const std::vector<Index>& gaps, const double* slopes) const;

  /// For complete rows: how far each value is from its mean given the others, in its standard
  /// deviations given them. `distances`, if given, receives the squared Mahalanobis distances.
  void find_departures(const MatrixView& rows, Table& departures, Table& scores,
                       double* distances = nullptr) const;
  /// A row in its columns' standard deviations from their centers.
  void standardize(const double* row, double* out) const;
  /// A standardised row times the inverse of the covariance.
  RowArray solve(const RowArray& standardized) const;
  /// The share of a column's variance that the others leave unexplained.
  double own_share(Index col) const { return noise_ / precisions_[col]; }
  /// Its standard deviation given the others.
  double own_deviation(Index col) const {
    return std::max(units_[col] * std::sqrt(own_share(col)), std::numeric_limits<double>::min());
  }
  /// Whether a column holds one value in nearly all rows, so that any other is far out.
  bool mostly_constant(Index col) const { return mostly_constant_[col] > 0; }

 private:
  /// `z` holds standardised rows.
  void fit(Table z, Index rank);
  void set_precisions();
  /// z ← Λz · noise, for the inverse covariance Λ. The second row of `z` is workspace.
  void weigh(Table& z) const;
  /// values ← (Λ · noise)⁻¹ values, for the block of Λ that belongs to `gaps`.
  RowArray solve_gaps(const std::vector<Index>& gaps, const RowArray& values) const;

  RowArray center_;
  // Zero for a constant column.
  RowArray units_;
  RowArray mostly_constant_;
  // Λ = (I − AᵀA) / noise, with one row of A for each component.
  Table components_;
  double noise_ = 1;
  // The inverse of the units, and the diagonal of Λ · noise.
  Table factors_;
  RowArray precisions_;
  // What turns Λz · noise into departures.
  Table departure_factors_;
};

std::vector<Index> gaps_in(const double* row, Index cols);

}  // namespace localdr
