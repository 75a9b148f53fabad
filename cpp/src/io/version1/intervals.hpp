#pragma once

// Version 1 stored an output's held-out errors, and learnt its intervals from them on loading.
// This is that rule, frozen. It must not follow any change to regression/.

#include <vector>

#include "io/record.hpp"

namespace localdr::version1 {

class HeldOutRows {
 public:
  /// `starts` cut the `tested` rows into the parts that were cross-fitted, and end with their
  /// count.
  HeldOutRows(const Record& samples, const Record& x_scaling, std::vector<Index> tested,
              const std::vector<Index>& starts);

  /// The record of an `ErrorModel`.
  Record error_model(const Vector& y, const Record& y_scaling, const Vector& errors,
                     const Vector& spreads) const;

 private:
  /// The `count` tested rows outside row i's part that have the least gaps, and any that are tied.
  std::vector<Index> nearest(Index i, const Vector& gaps, Index count, double rounding) const;

  std::vector<Index> tested_;
  std::vector<Index> parts_;
  Vector shares_;
  std::vector<std::vector<Index>> nearby_;
  Vector distances_;
};

}  // namespace localdr::version1
