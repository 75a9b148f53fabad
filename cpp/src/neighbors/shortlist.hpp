#pragma once

#include <functional>
#include <vector>

#include "support/order_statistics.hpp"

namespace localdr {

/// The points that may be among one query's nearest, while a search runs. Its values are
/// ‖x − q‖² − ‖q‖², and it keeps every point that their rounding or a tie leaves in doubt.
class Shortlist {
 public:
  /// It gives up if ties make it keep more than `capacity` points.
  void start(Index wanted, double squared_query, Index dimensions, Index capacity);

  /// Considers the points from position `first` on. `count` is a multiple of kPadding. If
  /// `admits` is set, it is asked about the position of each point that is near enough.
  void offer(const double* values, Index count, Index first,
             const std::function<bool(Index)>& admits, OrderStatistics& order);
  /// Drops the points that can no longer be among the nearest.
  void prune(OrderStatistics& order);

  bool gave_up() const { return gave_up_; }
  /// No point at a larger squared distance is of interest.
  double reach() const { return limit_ + squared_query_; }

  Index size() const { return size_; }
  const double* values() const { return values_.data(); }
  const Index* positions() const { return positions_.data(); }

 private:
  std::vector<double> values_;
  std::vector<Index> positions_;
  Index size_ = 0;
  Index wanted_ = 0;
  Index capacity_ = 0;
  Index prune_at_ = 0;
  double squared_query_ = 0;
  double relative_error_ = 0;
  double limit_ = 0;
  bool gave_up_ = false;
};

}  // namespace localdr
