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
  void include(const double* x);

  BoolVector are_far(const MatrixView& rows) const;
  /// The columns in which a row has a value that no measurement could have. NaN is a gap.
  std::vector<Index> absurd_columns(const double* x) const;

 private:
  bool is_outermost(const double* x) const;
  RowArray standardized(const double* x) const;

  // To standard deviations from the origin, in which the next two are measured.
  Scaling scaling_;
  RowArray reach_;
  double squared_radius_ = 0;
  Index first_ = 0;
  Index end_ = 0;
};

}  // namespace localdr
