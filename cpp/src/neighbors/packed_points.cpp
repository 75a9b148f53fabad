#include "neighbors/packed_points.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "neighbors/distance_kernels.hpp"

namespace localdr {

namespace {

// Sums of squares of rough coordinates stay within single precision. Cutting two points off at the
// same bound never moves them apart.
constexpr double kLargestRough = 1e15;

double pair_of(double first, double second) {
  const float pair[] = {static_cast<float>(first), static_cast<float>(second)};
  double slot = 0;
  std::memcpy(&slot, pair, sizeof slot);
  return slot;
}

}  // namespace

double PackedPoints::rough_margin(Index dimensions) {
  constexpr Index kOtherRoundings = 16;
  return static_cast<double>(dimensions + kOtherRoundings) * std::numeric_limits<float>::epsilon();
}

double PackedPoints::slot_of(double value) const { return rough_ ? pair_of(value, 0) : value; }

double PackedPoints::write(const double* point, double factor, double* out, Index stride) const {
  if (!rough_) {
    for (Index j = 0; j < dimensions_; ++j) out[j * stride] = factor * point[j];
    return squared_norm(point, dimensions_);
  }
  const auto coordinate = [&](Index j) {
    const double value = j < dimensions_ ? point[j] : 0;
    return std::abs(value) < kLeastRough ? 0 : std::clamp(value, -kLargestRough, kLargestRough);
  };
  double squares = 0;
  for (Index slot = 0; slot < slots_; ++slot) {
    const double first = coordinate(2 * slot);
    const double second = coordinate(2 * slot + 1);
    out[slot * stride] = pair_of(factor * first, factor * second);
    squares += first * first + second * second;
  }
  return squares * (1 - rough_margin(dimensions_));
}

void PackedPoints::append(const double* point) {
  if (size_ % simd::kPadding == 0) {
    values_.resize(values_.size() + (slots_ + 1) * simd::kPadding);
    // The unused end of the last panel is infinitely far from every query.
    std::fill_n(&values_[at(size_, slots_)], simd::kPadding,
                slot_of(std::numeric_limits<double>::infinity()));
  }
  values_[at(size_, slots_)] = slot_of(write(point, 1, &values_[at(size_, 0)], simd::kPadding));
  ++size_;
}

void PackedPoints::prepare_queries(const Table& queries, Table& factors,
                                   std::vector<double>& squared_lengths) const {
  factors.resize(queries.rows(), slots_ + 1);
  squared_lengths.resize(queries.rows());
  for (Index i = 0; i < queries.rows(); ++i) {
    squared_lengths[i] = write(queries.data(i), -2, factors.data(i), 1);
    factors(i, slots_) = slot_of(1);
  }
}

void PackedPoints::products(const LeftFactor& factors, Index first, Index count, Table& out) const {
  assert(count == padded(count));
  const RightFactor points(coordinates(first, count).values, slots_ + 1, count);
  rough_ ? multiply_pairs(factors, points, out) : multiply(factors, points, out);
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
