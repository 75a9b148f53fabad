#include "regression/rows/targets.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace localdr {
namespace {

// A row this old has a thousandth of the weight of the newest.
constexpr double kHalfLivesRemembered = 10;

Index first_class_of(const Samples& samples) {
  return samples.classes > 0 ? samples.classes - samples.indicators : -1;
}

}  // namespace

Targets::Targets(const Samples& samples, std::vector<Index> columns, bool scale,
                 std::optional<double> half_life)
    : columns(std::move(columns)),
      y(samples.classes > 0 ? 1 : outputs(), samples.end()),
      first_class_(first_class_of(samples)),
      class_counts_(RowArray::Zero(samples.classes)),
      half_life_(half_life) {
  follow(samples);
  if (!are_classes()) {
    scaling = Scaling(y.matrix(), as_vector(weights_), scale);
    return;
  }
  RowArray totals = RowArray::Zero(samples.classes);
  const double heaviest = as_vector(weights_).maxCoeff();
  for (Index row = 0; row < y.rows(); ++row) totals[class_of(row)] += weight(row) / heaviest;
  scaling = Scaling(totals.tail(outputs()) / totals.sum());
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
    : columns(record.integers("columns", Record::kAny, 0, samples.fitted_outputs() - 1)),
      y(samples.classes > 0 ? 1 : outputs()),
      first_class_(first_class_of(samples)),
      class_counts_(RowArray::Zero(samples.classes)),
      half_life_(record.optional_number("half_life")) {
  require_intact(!columns.empty() && outputs() <= samples.fitted_outputs() &&
                     (!are_classes() || columns == first_numbers(samples.indicators)) &&
                     half_life_.value_or(1) > 0,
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

void Targets::count(Index row, Index change) {
  if (!present(row)) return;
  present_count_ += change;
  if (are_classes()) class_counts_[class_of(row)] += static_cast<double>(change);
}

// An absent row holds zeros, since products with its weight must be zero too.
void Targets::take_up(const Samples& samples, Index row) {
  const double share = samples.shares.row(row)[columns[0]];
  const double weight =
      share > 0 ? std::max(samples.weights[row] * share, std::numeric_limits<double>::denorm_min())
                : 0;
  count(row, -1);
  for (Index j = 0; j < y.cols(); ++j)
    y.row(row)[j] = weight > 0 ? samples.y.row(row)[columns[j]] : 0;
  weights_[row] = weight;
  count(row, 1);
  equal_weights_ = equal_weights_ && (weight == 0 || weight == samples.weights.front());
}

void Targets::follow(const Samples& samples) {
  const Vector zeros = Vector::Zero(y.cols());
  for (Index row = y.rows(); row < samples.end(); ++row) {
    y.append(zeros.data());
    weights_.push_back(0);
    take_up(samples, row);
  }
  for (; retired_ < samples.first; ++retired_) {
    count(retired_, -1);
    weights_[retired_] = 0;
  }
}

bool Targets::suits(const Samples& later) const {
  if (are_classes()) return true;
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
    for (Index i = 0; i < m; ++i) {
      if (weight(row[i]) > largest && weights[i] > 0) largest = weight(row[i]);
    }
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
  if (samples.classes > 0) return {first_numbers(samples.indicators)};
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
