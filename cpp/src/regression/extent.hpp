#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/training_set.hpp"
#include "support/job.hpp"

namespace localdr {

/// How far the training rows reach, to recognise queries that are far outside all of them.
class Extent {
 public:
  Extent() = default;
  explicit Extent(const TrainingSet& set);

  void include(const MatrixView& rows);
  /// Does nothing without a report.
  void report_far_rows(Job& job, const MatrixView& queries, Report* report) const;

 private:
  bool is_far(const double* x) const;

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
};

}  // namespace localdr
