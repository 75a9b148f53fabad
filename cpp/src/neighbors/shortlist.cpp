#include "neighbors/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "neighbors/distance_kernels.hpp"
#include "neighbors/neighborhood.hpp"

namespace localdr {
namespace {

// Points taken between looks at whether to prune.
constexpr Index kSlice = 256;
// A value is rounded once for each dimension. This allows amply for the steps around that sum.
constexpr Index kOtherRoundings = 32;

}  // namespace

void Shortlist::start(Index wanted, double squared_query, Index dimensions, Index capacity) {
  size_ = 0;
  wanted_ = wanted;
  capacity_ = capacity;
  prune_at_ = 2 * wanted;
  squared_query_ = squared_query;
  relative_error_ =
      static_cast<double>(dimensions + kOtherRoundings) * std::numeric_limits<double>::epsilon();
  limit_ = std::numeric_limits<double>::max();
  gave_up_ = false;
}

void Shortlist::offer(const double* values, Index count, Index first,
                      const std::function<bool(Index)>& admits, OrderStatistics& order) {
  for (Index start = 0; start < count && !gave_up_; start += kSlice) {
    if (size_ + kSlice > size_of(values_)) {
      values_.resize(std::max(size_, prune_at_) + kSlice);
      positions_.resize(values_.size());
    }
    const Index end =
        size_ + collect_at_most(values + start, std::min(kSlice, count - start), limit_,
                                first + start, &values_[size_], &positions_[size_]);
    if (!admits) size_ = end;
    for (Index i = size_; i < end; ++i) {
      values_[size_] = values_[i];
      positions_[size_] = positions_[i];
      size_ += admits(positions_[i]) ? 1 : 0;
    }
    if (size_ >= prune_at_) prune(order);
  }
}

void Shortlist::prune(OrderStatistics& order) {
  if (size_ <= wanted_ || gave_up_) return;
  const double last = order.smallest(values_.data(), size_, wanted_ - 1);
  // A value is off by at most relative_error · (‖x‖² + ‖q‖²), and ‖x‖² ≤ 2‖q‖² + 2d².
  const double squared = std::abs(last + squared_query_);
  limit_ = last + 2 * relative_error_ * (3 * squared_query_ + 2 * squared) +
           3 * Neighborhood::kTieTolerance * squared;
  Index kept = 0;
  for (Index i = 0; i < size_; ++i) {
    const double value = values_[i];
    values_[kept] = value;
    positions_[kept] = positions_[i];
    kept += value <= limit_ ? 1 : 0;
  }
  size_ = kept;
  prune_at_ = 2 * kept;
  gave_up_ = kept > capacity_;
}

}  // namespace localdr
