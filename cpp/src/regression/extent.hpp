#pragma once

#include <atomic>

#include "localdr/diagnostics.hpp"
#include "regression/training_set.hpp"

namespace localdr {

/// How far the training rows reach, to recognise queries that are far outside all of them.
class Extent {
 public:
  Extent() = default;
  explicit Extent(const TrainingSet& set);

  void include(const MatrixView& rows);
  bool is_far(const double* x) const;

 private:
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

/// Counts far queries from any thread into a report, if there is one.
class FarRowCounter {
 public:
  FarRowCounter(const Extent& extent, Report* report) : extent_(extent), report_(report) {}
  ~FarRowCounter() {
    if (report_) report_->far_rows = count_;
  }

  void look_at(const double* x) {
    if (report_ && extent_.is_far(x)) ++count_;
  }

 private:
  const Extent& extent_;
  Report* report_;
  std::atomic<Index> count_{0};
};

}  // namespace localdr
