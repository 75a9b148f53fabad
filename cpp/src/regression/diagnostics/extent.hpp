#pragma once

#include "inputs/scaling.hpp"
#include "regression/rows/samples.hpp"
#include "support/job.hpp"

namespace localdr {

/// How far the training rows reach, to recognise queries that are far outside all of them.
class Extent {
 public:
  Extent() = default;
  Extent(const Samples& samples, const Scaling& scaling);

  /// Takes up the rows that `samples` has gained, and forgets those that it has retired.
  void follow(const Samples& samples);
  void include(const double* row);

  bool is_far(const double* x) const;
  /// The columns in which a row has a value that no measurement could have. NaN is a gap.
  std::vector<Index> absurd_columns(const double* x) const;

 private:
  bool is_outermost(const double* x) const;

  // A lazy expression for x in standard deviations from the origin.
  auto standardized(const double* x) const {
    constexpr double kLargestQuery = 1e305;  // the difference is then finite
    return (ConstRow(x, origin_.size()).min(kLargestQuery).max(-kLargestQuery) - origin_) *
           factors_;
  }

  RowArray origin_;
  RowArray factors_;
  RowArray reach_;
  double squared_radius_ = 0;
  Index first_ = 0;
  Index end_ = 0;
};

}  // namespace localdr
