#include "regression/rows/targets.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace localdr {
namespace {

// Far too small a share to affect a fit, and large enough that products with it do not underflow.
constexpr double kNegligibleWeight = 1e-100;
// A row this old has a thousandth of the weight of the newest.
constexpr double kHalfLivesRemembered = 10;

}  // namespace

Targets::Targets(const Samples& samples, std::vector<Index> columns, bool scale,
                 std::optional<double> half_life)
    : columns(std::move(columns)), y(size_of(this->columns), samples.end()), half_life_(half_life) {
  follow(samples);
  scaling = Scaling(y.matrix(), as_vector(weights_), scale);
}

Targets Targets::of_rows(const Samples& samples, Index output, const std::vector<Index>& rows) {
  Targets part = Targets(samples, {output}, true).only(rows);
  for (Index row = 0; row < part.y.rows(); ++row) {
    if (!part.present(row)) *part.y.row(row) = 0;
  }
  part.scaling = Scaling(part.y.matrix(), as_vector(part.weights_), true);
  return part;
}

Targets::Targets(const Record& record, const Samples& samples)
    : columns(record.integers("columns", Record::kAny, 0, samples.outputs() - 1)),
      y(size_of(columns)),
      half_life_(record.optional_number("half_life")) {
  require_intact(!columns.empty() && outputs() <= samples.outputs() && half_life_.value_or(1) > 0,
                 "its outputs are out of range");
  follow(samples);
  scaling = Scaling(record.record("scaling"), outputs());
  require_intact(present_count_ > 0 && suits(samples), "its scaling does not fit its outputs");
}

Record Targets::record() const {
  Record record;
  record.set("columns", columns).set("half_life", half_life_).set("scaling", scaling.record());
  return record;
}

// An absent row holds zeros, since products with its weight must be zero too.
void Targets::take_up(const Samples& samples, Index row) {
  const double share = samples.shares.row(row)[columns[0]];
  const double weight =
      share > 0 ? std::max(samples.weights[row] * share, std::numeric_limits<double>::denorm_min())
                : 0;
  for (Index j = 0; j < outputs(); ++j)
    y.row(row)[j] = weight > 0 ? samples.y.row(row)[columns[j]] : 0;
  present_count_ += (weight > 0 ? 1 : 0) - (present(row) ? 1 : 0);
  weights_[row] = weight;
  equal_weights_ = equal_weights_ && (weight == 0 || weight == samples.weights.front());
}

void Targets::follow(const Samples& samples) {
  const Vector zeros = Vector::Zero(outputs());
  for (Index row = y.rows(); row < samples.end(); ++row) {
    y.append(zeros.data());
    weights_.push_back(0);
    take_up(samples, row);
  }
  for (; retired_ < samples.first; ++retired_) {
    present_count_ -= present(retired_) ? 1 : 0;
    weights_[retired_] = 0;
  }
}

bool Targets::suits(const Samples& later) const {
  const Matrix shares = later.shares.matrix()(Eigen::indexing::all, columns);
  return shares == shares.col(0).replicate(1, outputs()) &&
         scaling.suits(later.y.matrix()(Eigen::indexing::all, columns), shares.col(0));
}

Targets Targets::only(const std::vector<Index>& rows) const {
  Targets part = *this;
  part.weights_.assign(weights_.size(), 0.0);
  for (const Index row : rows) part.weights_[row] = weights_[row];
  part.present_count_ = size_of(rows);
  return part;
}

std::vector<Index> Targets::present_rows() const {
  std::vector<Index> rows;
  for (Index row = retired_; row < y.rows(); ++row) {
    if (present(row)) rows.push_back(row);
  }
  return rows;
}

std::optional<Index> Targets::memory() const {
  if (!half_life_) return std::nullopt;
  return std::llround(std::min(kHalfLivesRemembered * *half_life_, static_cast<double>(y.rows())));
}

// Each factor is taken relative to its largest value here, so some weight always survives.
void Targets::finish_weights(Neighborhood& neighborhood) const {
  const Index m = neighborhood.size();
  const Index* row = neighborhood.rows.data();
  Row weights(neighborhood.weights.data(), m);
  if (!equal_weights_) {
    double largest = 0;
    for (Index i = 0; i < m; ++i) largest = std::max(largest, weights[i] > 0 ? weight(row[i]) : 0);
    for (Index i = 0; i < m; ++i) {
      weights[i] *= std::clamp(weight(row[i]) / largest, kNegligibleWeight, 1.0);
    }
  }
  if (half_life_) {
    Index newest = 0;
    for (Index i = 0; i < m; ++i) newest = std::max(newest, weights[i] > 0 ? row[i] : 0);
    for (Index i = 0; i < m; ++i) {
      const auto age = static_cast<double>(std::max<Index>(newest - row[i], 0));
      weights[i] *= std::exp2(-age / *half_life_);
    }
    weights /= weights.maxCoeff();
  }
  const double share = 1 / weights.sum();
  for (double& weight : neighborhood.weights) {
    weight = weight * share < kNegligibleWeight ? 0 : weight * share;
  }
}

Neighborhood Targets::evenly(std::vector<Index> rows) const {
  Neighborhood neighborhood;
  neighborhood.weights.assign(rows.size(), 1.0);
  neighborhood.rows = std::move(rows);
  finish_weights(neighborhood);
  return neighborhood;
}

std::vector<std::vector<Index>> joint_outputs(const Samples& samples) {
  const auto shares = samples.shares.matrix();
  std::vector<std::vector<Index>> sets;
  for (Index j = 0; j < samples.outputs(); ++j) {
    const auto alike = std::find_if(sets.begin(), sets.end(), [&](const auto& set) {
      return shares.col(set[0]) == shares.col(j);
    });
    (alike == sets.end() ? sets.emplace_back() : *alike).push_back(j);
  }
  return sets;
}

}  // namespace localdr
