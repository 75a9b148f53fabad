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
    : scaling_(scaling.in_units(scaling.spreads())), reach_(RowArray::Zero(samples.inputs())) {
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

RowArray Extent::standardized(const double* x) const {
  RowArray row(reach_.size());
  scaling_.apply(x, row.data());
  return row;
}

void Extent::include(const double* x) {
  const RowArray row = standardized(x);
  reach_ = reach_.max(row.abs());
  squared_radius_ = std::max(squared_radius_, squared_norm(row.data(), row.size()));
}

std::vector<Index> Extent::absurd_columns(const double* x) const {
  const RowArray spans = reach_.max(OrdinaryRange::kLeastSpan * scaling_.origin().row().abs() *
                                    scaling_.factors().row());
  const RowArray excess = standardized(x).abs() - OrdinaryRange::kAbsurd * spans;
  std::vector<Index> columns;
  for (Index j = 0; j < excess.size(); ++j) {
    if (excess[j] > 0 && !std::isnan(x[j]) && reach_[j] > 0) columns.push_back(j);
  }
  return columns;
}

bool Extent::is_outermost(const double* x) const {
  const RowArray row = standardized(x);
  return squared_norm(row.data(), row.size()) >= squared_radius_ ||
         (row.abs() >= reach_ && reach_ > 0).any();
}

BoolVector Extent::are_far(const MatrixView& rows) const {
  BoolVector is_far(rows.rows());
  RowArray row(reach_.size());
  for (Index i = 0; i < rows.rows(); ++i) {
    scaling_.apply(rows.row(i).data(), row.data());
    is_far[i] = squared_norm(row.data(), row.size()) >
                    kRadiusMultiple * kRadiusMultiple * squared_radius_ ||
                (row.abs() - kColumnMultiple * reach_).maxCoeff() > 0;
  }
  return is_far;
}

}  // namespace localdr
