#include "regression/extent.hpp"

#include <algorithm>
#include <atomic>

namespace localdr {
namespace {

// A query is far at this multiple of the farthest training row's distance from the middle,
constexpr double kRadiusMultiple = 3.5;
// or of any one column's. That is looser, since some column of many is often a little outside.
constexpr double kColumnMultiple = 10;

}  // namespace

Extent::Extent(const TrainingSet& set)
    : origin_(set.x_scaling.origin().row()),
      factors_((set.x_scaling.spreads() > 0).select(set.x_scaling.spreads().inverse(), 0.0)),
      reach_(RowArray::Zero(set.inputs())) {
  include(set.rows.x());
}

void Extent::include(const MatrixView& rows) {
  for (Index i = 0; i < rows.rows(); ++i) {
    const auto row = standardized(rows.row(i).data());
    reach_ = reach_.max(row.abs());
    squared_radius_ = std::max(squared_radius_, row.square().sum());
  }
}

void Extent::report_far_rows(Job& job, const MatrixView& queries, Report* report) const {
  constexpr Index kValuesPerChunk = 1 << 17;
  if (!report) return;
  std::atomic<Index> count{0};
  const auto count_far = [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (is_far(queries.row(i).data())) ++count;
    }
  };
  parallel_for(job, queries.rows(), 1 + kValuesPerChunk / queries.cols(),
               [&] { return count_far; });
  report->far_rows = count;
}

bool Extent::is_far(const double* x) const {
  const auto row = standardized(x);
  return row.square().sum() > kRadiusMultiple * kRadiusMultiple * squared_radius_ ||
         (row.abs() - kColumnMultiple * reach_).maxCoeff() > 0;
}

}  // namespace localdr
