#include "neighbors/packed_points.hpp"

#include <algorithm>
#include <limits>

namespace localdr {

void PackedPoints::append(const double* point) {
  if (size_ % simd::kPadding == 0) {
    values_.resize(values_.size() + (dimensions_ + 1) * simd::kPadding);
    // The unused end of the last panel is infinitely far from every query.
    std::fill_n(&values_[at(size_, dimensions_)], simd::kPadding,
                std::numeric_limits<double>::infinity());
  }
  double* target = values_.data() + at(size_, 0);
  for (Index j = 0; j < dimensions_; ++j) target[j * simd::kPadding] = point[j];
  values_[at(size_, dimensions_)] = squared_norm(point, dimensions_);
  ++size_;
}

double PackedPoints::squared_distance(Index position, const double* query) const {
  const double* point = values_.data() + at(position, 0);
  double total = 0;
  for (Index j = 0; j < dimensions_; ++j) {
    const double difference = point[j * simd::kPadding] - query[j];
    total += difference * difference;
  }
  return total;
}

}  // namespace localdr
