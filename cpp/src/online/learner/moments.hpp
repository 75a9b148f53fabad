#pragma once

#include "linalg/table.hpp"
#include "online/archive.hpp"

namespace localdr::online {

/// Weighted means and centered sums of products, in the units of the data.
struct Moments {
  Moments(Index inputs, Index outputs);

  void clear();
  /// Welford's update, for a positive weight.
  void add(const ConstRow& x, const ConstRow& y, double sample_weight);
  /// Multiplies the weight of all samples so far.
  void discount(double factor);
  /// Zeroes what long discounting has made negligible.
  void flush();

  void archive(Archive& archive);

  double weight = 0;
  Table mean_x;
  Table mean_y;
  /// Only its lower triangle is valid.
  Table xx;
  /// One row an output.
  Table yx;
};

}  // namespace localdr::online
