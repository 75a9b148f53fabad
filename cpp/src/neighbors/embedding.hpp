#pragma once

#include "inputs/scaling.hpp"

namespace localdr {

/// A metric, as a map to coordinates in which it is the Euclidean distance.
class Embedding {
 public:
  Embedding() = default;

  static Embedding euclidean(const Scaling& scaling);
  /// d² = 2(1 − r) between the original rows, over the columns that vary.
  static Embedding correlation(const Scaling& scaling);
  /// d = unit · ‖map (x − q)‖ for x and q in scaled units.
  static Embedding linear(const Scaling& scaling, Table map, double unit = 1);
  /// d² = (x − q)ᵀ D (x − q) in the original units. Refuses a D that is not positive semi-definite.
  static Embedding quadratic_form(const Scaling& scaling, const MatrixView& matrix);

  /// Never more than the Euclidean distance: the coordinates on some orthonormal `axes`, and the
  /// length of the rest. It is not saved.
  static Embedding lower_bound(const Scaling& scaling, Table axes);

  Embedding(const Record& record, const Scaling& scaling);
  Record record() const;

  const Scaling& scaling() const { return scaling_; }
  Index dimensions() const;
  /// The metric's distance between points whose coordinates are 1 apart.
  double unit() const { return unit_; }
  /// For a linear one: from scaled units to the coordinates, with one row a coordinate.
  const Table& map() const { return map_; }
  /// Whether the coordinates are the scaled units themselves.
  bool is_euclidean() const { return kind_ == Kind::kEuclidean; }

  /// Equal rows get equal coordinates, bit for bit.
  void apply(const MatrixView& rows, Table& coordinates, Table& workspace) const;

 private:
  enum class Kind { kEuclidean, kCorrelation, kLinear, kLowerBound };

  Embedding(Kind kind, Scaling scaling);
  void normalize_row(const double* row, Row out) const;

  Kind kind_ = Kind::kEuclidean;
  Scaling scaling_;
  double unit_ = 1;
  Table map_;
  // Correlation: 1 for each column that varies, and the coordinates of a typical row.
  RowArray varying_;
  RowArray center_;
};

}  // namespace localdr
