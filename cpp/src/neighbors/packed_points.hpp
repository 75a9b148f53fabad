#pragma once

#include <vector>
#include "linalg/products.hpp"

namespace localdr {

/// Points in the layout that the product kernel streams: panels of kPadding points, one coordinate
/// after another, and last their squared lengths. The product of [−2q, 1] with a point x is then
/// ‖x − q‖² − ‖q‖².
///
/// *Rough* points are held in single precision, two coordinates to a slot. Their lengths are made a
/// little short, so that the product never gives too large a distance.
class PackedPoints {
 public:
  explicit PackedPoints(Index dimensions = 0, bool rough = false)
      : dimensions_(dimensions), slots_(rough ? (dimensions + 1) / 2 : dimensions), rough_(rough) {}

  /// The share of ‖x‖² + ‖q‖² by which a rough squared distance is lowered.
  static double rough_margin(Index dimensions);
  /// Rough coordinates below this are 0, which can add to a distance.
  static constexpr double kLeastRough = 1e-15;

  Index dimensions() const { return dimensions_; }
  bool is_rough() const { return rough_; }
  Index size() const { return size_; }
  void reserve(Index size) { values_.reserve(padded(size) * (slots_ + 1)); }
  void clear() {
    size_ = 0;
    values_.clear();
  }
  void append(const double* point);

  double operator()(Index position, Index dimension) const {
    return values_[at(position, dimension)];
  }
  /// From the differences, which keeps the digits that the product loses on near points.
  double squared_distance(Index position, const double* query) const;

  /// `count` points from `first` on, which is a multiple of kPadding, one a column.
  RightFactor coordinates(Index first, Index count) const {
    assert(first == padded(first) && first + count <= padded(size_));
    return {{values_.data() + at(first, 0), simd::kPadding, (slots_ + 1) * simd::kPadding},
            slots_,
            count};
  }
  /// Writes [−2q, 1] for each query q, and its squared length.
  void prepare_queries(const Table& queries, Table& factors,
                       std::vector<double>& squared_lengths) const;
  /// Their products with the points. `first` and `count` are multiples of kPadding.
  void products(const LeftFactor& factors, Index first, Index count, Table& out) const;

 private:
  Index at(Index position, Index dimension) const {
    const Index lane = position % simd::kPadding;
    return (position - lane) * (slots_ + 1) + dimension * simd::kPadding + lane;
  }

  /// Writes `factor` times a point into slots that are `stride` apart. Returns its squared length.
  double write(const double* point, double factor, double* out, Index stride) const;
  double slot_of(double value) const;

  Index dimensions_;
  Index slots_;
  bool rough_;
  Index size_ = 0;
  AlignedDoubles values_;
};

}  // namespace localdr
