#pragma once

#include "io/record.hpp"
#include "linalg/table.hpp"

namespace localdr::online {

/// Weighted means and centred sums of products, in the units of the data.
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

/// The same for any table.
void flush(Table& table);

}  // namespace localdr::online
