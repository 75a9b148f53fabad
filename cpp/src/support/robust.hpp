#pragma once

// What is ordinary among values of which some may be wrong.

#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// This share of the values is taken to be right.
constexpr double kOrdinaryShare = 0.8;
/// Fewer distinct values are levels, such as a flag's. They say little about what else is possible.
constexpr Index kFewestDistinct = 6;

/// The standard deviation of normal errors whose sizes have the same 80th percentile as these. That
/// is above the median because real errors have long tails.
double robust_scale(const std::vector<double>& sizes);

/// Four standard deviations above the median of the sizes' logarithms, as their upper half shows.
/// The longer their tail is, the more it allows.
double robust_limit(const std::vector<double>& sizes);

/// The places of the values that count in measuring what is ordinary, by rising value. A value
/// counts no more often than ordinary values repeat, which is once unless they are rounded. So a
/// mass of zeros cannot make all else look wild, and a code cannot become ordinary by being
/// frequent. NaN does not count.
std::vector<Index> without_repeats(const std::vector<double>& values);

/// The stretch that ordinary values fill.
class OrdinaryRange {
 public:
  /// A value is far beyond a gap of this many spans. A long tail seldom leaves such a gap.
  static constexpr double kFar = 5;
  /// No measurement is this many spans away.
  static constexpr double kAbsurd = 100;
  /// A span counts as at least this share of the values' size, since a quantity that was held
  /// steady may be set to another level.
  static constexpr double kLeastSpan = 0.1;

  /// It grows from where the values are densest, until it meets a far one. NaN is left out.
  explicit OrdinaryRange(const std::vector<double>& values);

  /// The gap between the stretch and a value, in spans. It is 0 inside, and for NaN.
  double spans_to(double value) const;
  bool is_far(double value) const { return spans_to(value) > kFar; }
  bool has_levels() const { return distinct_ < kFewestDistinct; }
  double middle() const { return low_ / 2 + high_ / 2; }

 private:
  double low_ = 0;
  double high_ = 0;
  Index distinct_ = 0;
};

}  // namespace localdr
