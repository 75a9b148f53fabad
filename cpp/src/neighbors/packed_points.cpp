#include "neighbors/packed_points.hpp"

#include <limits>

namespace localdr {

void PackedPoints::append(const double* point) {
  if (size_ % simd::kPadding == 0) {
    values_.resize(values_.size() + (dimensions_ + 1) * simd::kPadding);
    for (Index lane = 0; lane < simd::kPadding; ++lane) retire(size_ + lane);
  }
  double* target = values_.data() + at(size_, 0);
  for (Index j = 0; j < dimensions_; ++j) target[j * simd::kPadding] = point[j];
  values_[at(size_, dimensions_)] = squared_norm(point, dimensions_);
  ++size_;
}

void PackedPoints::retire(Index position) {
  values_[at(position, dimensions_)] = std::numeric_limits<double>::infinity();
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
