#pragma once

#include "linalg/products.hpp"

namespace localdr {

/// Points in the layout that the product kernel streams: panels of kPadding points, one coordinate
/// after another, and last their squared lengths. The product of [−2q, 1] with a point x is then
/// ‖x − q‖² − ‖q‖².
class PackedPoints {
 public:
  explicit PackedPoints(Index dimensions = 0) : dimensions_(dimensions) {}

  Index dimensions() const { return dimensions_; }
  Index size() const { return size_; }

  void reserve(Index size) { values_.reserve(padded(size) * (dimensions_ + 1)); }
  void append(const double* point);

  double operator()(Index position, Index dimension) const {
    return values_[at(position, dimension)];
  }
  /// From the differences, which keeps the digits that the product loses on near points.
  double squared_distance(Index position, const double* query) const;

  /// `count` points from `first` on, which is a multiple of kPadding, one a column.
  RightFactor coordinates(Index first, Index count) const {
    assert(first == padded(first) && first + count <= padded(size_));
    return {{values_.data() + at(first, 0), simd::kPadding, (dimensions_ + 1) * simd::kPadding},
            dimensions_,
            count};
  }
  /// The same above a row of their squared lengths. `count` too is a multiple of kPadding.
  RightFactor coordinates_and_lengths(Index first, Index count) const {
    assert(count == padded(count));
    return {coordinates(first, count).values, dimensions_ + 1, count};
  }

 private:
  Index at(Index position, Index dimension) const {
    const Index lane = position % simd::kPadding;
    return (position - lane) * (dimensions_ + 1) + dimension * simd::kPadding + lane;
  }

  Index dimensions_;
  Index size_ = 0;
  AlignedDoubles values_;
};

}  // namespace localdr
