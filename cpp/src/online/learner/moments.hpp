#pragma once

#include "io/record.hpp"
#include "linalg/table.hpp"

namespace localdr::online {

/// Weighted means and centered sums of products, in the units of the data.
struct Moments {
  Moments(Index inputs, Index outputs);

  void clear();
  /// Welford's update, for a positive weight.
  void add(const ConstRow& x, const ConstRow& y, double sample_weight);
  /// Multiplies the weight of all samples so far.
  void discount(double factor);
  /// Zeroes what long discounting has made negligible, before it turns subnormal and slow.
  void flush();

  Record record() const;
  void restore(const Record& record);

  double weight = 0;
  Table mean_x;
  Table mean_y;
  /// Its lower triangle of blocks (see simd::SymmetricKernels), and zeros above.
  Table xx;
  /// One row an output.
  Table yx;
};

/// Zeroes the values below `negligible`. The default suits those that are not squared later.
void flush(Table& table, double negligible = 1e-250);

/// Sets column j of a standard deviation and of its inverse. Both are 0 if it has not varied.
void set_scale(Index j, double variance, Table& scale, Table& inverse);

}  // namespace localdr::online
