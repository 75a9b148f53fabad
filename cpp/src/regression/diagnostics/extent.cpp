#include "regression/diagnostics/extent.hpp"

#include <algorithm>
#include <cmath>

#include "support/robust.hpp"

namespace localdr {
namespace {

// A query is far at this multiple of the farthest training row's distance from the middle,
constexpr double kRadiusMultiple = 3.5;
// or of any one column's. That is looser, since some column of many is often a little outside.
constexpr double kColumnMultiple = 10;

}  // namespace

Extent::Extent(const Samples& samples, const Scaling& scaling)
    : origin_(scaling.origin().row()),
      factors_((scaling.spreads() > 0).select(scaling.spreads().inverse(), 0.0)),
      reach_(RowArray::Zero(samples.inputs())) {
  follow(samples);
}

void Extent::follow(const Samples& samples) {
  bool shrinks = false;
  for (; first_ < samples.first; ++first_)
    shrinks = shrinks || (samples.input_weights[first_] > 0 && is_outermost(samples.x.row(first_)));
  if (shrinks) {
    reach_.setZero();
    squared_radius_ = 0;
  }
  for (Index i = shrinks ? first_ : std::max(first_, end_); i < samples.end(); ++i) {
    if (samples.input_weights[i] > 0) include(samples.x.row(i));
  }
  end_ = samples.end();
}

void Extent::include(const double* row) {
  reach_ = reach_.max(standardized(row).abs());
  squared_radius_ = std::max(squared_radius_, standardized(row).square().sum());
}

std::vector<Index> Extent::absurd_columns(const double* x) const {
  const RowArray spans = reach_.max(OrdinaryRange::kLeastSpan * origin_.abs() * factors_);
  const RowArray excess = standardized(x).abs() - OrdinaryRange::kAbsurd * spans;
  std::vector<Index> columns;
  for (Index j = 0; j < excess.size(); ++j) {
    if (excess[j] > 0 && !std::isnan(x[j]) && reach_[j] > 0) columns.push_back(j);
  }
  return columns;
}

bool Extent::is_outermost(const double* x) const {
  const auto row = standardized(x);
  return row.square().sum() >= squared_radius_ || (row.abs() >= reach_ && reach_ > 0).any();
}

bool Extent::is_far(const double* x) const {
  const auto row = standardized(x);
  return row.square().sum() > kRadiusMultiple * kRadiusMultiple * squared_radius_ ||
         (row.abs() - kColumnMultiple * reach_).maxCoeff() > 0;
}

}  // namespace localdr
