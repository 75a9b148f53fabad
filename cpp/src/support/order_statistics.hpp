#pragma once

#include <functional>
#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// Selection in linear time, in a buffer that is kept between calls.
class OrderStatistics {
 public:
  /// The value with `rank` smaller ones before it in sorted order.
  double smallest(const double* values, Index n, Index rank);
  double median(const double* values, Index n);

 private:
  std::vector<double> buffer_;
};

/// The smallest value that at least `share` of the values do not exceed. 0 if there are none.
double quantile(const std::vector<double>& values, double share);

/// The multiple of its standard deviation within which `share` of a normal variable lies.
double normal_multiple(double share);

/// Where a rising function reaches `value`, between 0 and `high`, by bisection.
double point_where(const std::function<double(double)>& rising, double value, double high);

}  // namespace localdr
