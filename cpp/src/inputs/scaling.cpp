#include "inputs/scaling.hpp"

#include <cmath>
#include <vector>

#include "linalg/products.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// Scaled values are cut off here: their squares, and sums of those, are still finite.
constexpr double kFarthest = 1e100;
// Training rows stay far inside that, since PLS forms sixth powers.
constexpr double kFarthestTrainingValue = 1e20;
constexpr double kSmallestSpread = 1 / kLargestValue;
// Any central value serves as the origin, so the median of a sample will do.
constexpr Index kMedianSample = 255;
constexpr Index kRowsPerCheckpoint = 4096;
// The relative error that a stored value may have gathered on its way. But a counter near 2⁵³ is
// exact however coarse its last bit, and must not drown the other columns.
constexpr double kValueError = 16 * kEpsilon;
constexpr double kLargestShareOfSpread = 1e-4;

// All values are the origin, or one and the same rounding of it. A counter that passes a value
// which single precision can hold has many values that round to it, and does vary.
template <class Column>
bool is_constant(const Column& values, const VectorView& weights, double origin) {
  double other = origin;
  for (Index i = 0; i < values.size(); ++i) {
    const auto is_near = [&](double known) {
      return std::abs(values[i] - known) <=
             std::max(4 * kEpsilon * std::abs(known), kSmallestSpread);
    };
    if (weights[i] == 0 || is_near(origin) || is_near(other)) continue;
    if (other != origin || !same_to_rounding(origin, values[i])) return false;
    other = values[i];
  }
  return true;
}

Table column_medians(const MatrixView& values, const VectorView& weights) {
  std::vector<Index> rows;
  for (Index i = 0; i < values.rows(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  const auto n = size_of(rows);
  const Index count = std::min(n, kMedianSample);
  Table medians(1, values.cols());
  std::vector<double> sample(count);
  OrderStatistics order;
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < count; ++i) sample[i] = values(rows[i * n / count], j);
    medians(0, j) = order.smallest(sample.data(), count, count / 2);
  }
  return medians;
}

}  // namespace

bool same_to_rounding(double a, double b) {
  const auto rounds_to = [](double exact, double stored) {
    return std::abs(exact) <= std::numeric_limits<float>::max() && stored != 0 &&
           static_cast<float>(exact) == stored;
  };
  return std::abs(a - b) <= std::max(4 * kEpsilon * std::abs(a), kSmallestSpread) ||
         rounds_to(a, b) || rounds_to(b, a);
}

Scaling::Scaling(const MatrixView& values, const VectorView& weights, bool standardize)
    : origin_(column_medians(values, weights)),
      spreads_(1, values.cols()),
      standardize_(standardize) {
  const auto for_each_row = [&](auto visit) {
    for (Index i = 0; i < values.rows(); ++i) {
      if (weights[i] > 0) visit(i, values.row(i).array() - origin_.row());
      if (i % kRowsPerCheckpoint == 0) checkpoint();
    }
  };
  RowArray reach = RowArray::Constant(cols(), kSmallestSpread);
  for_each_row([&](Index /*i*/, const auto& row) { reach = reach.max(row.abs()); });

  const RowArray shrink = reach.inverse();
  Vector shares = weights.array() / weights.maxCoeff();
  shares /= shares.sum();
  RowArray mean = RowArray::Zero(cols());
  RowArray variance = RowArray::Zero(cols());
  for_each_row([&](Index i, const auto& row) { mean += shares[i] * (row * shrink); });
  for_each_row(
      [&](Index i, const auto& row) { variance += shares[i] * (row * shrink - mean).square(); });

  for (Index j = 0; j < cols(); ++j) {
    if (is_constant(values.col(j), weights, origin_(0, j))) continue;
    const double share_of_reach = std::max(std::sqrt(variance[j]), 1 / kFarthestTrainingValue);
    spreads_(0, j) = std::max(reach[j] * share_of_reach, kSmallestSpread);
  }
  set_units();
}

Scaling::Scaling(const RowArray& shares)
    : origin_(shares.round().matrix()),
      spreads_((shares * (1 - shares)).max(0.0).sqrt().matrix()),
      standardize_(false) {
  set_units();
}

Scaling::Scaling(const Record& record, Index cols)
    : origin_(record.table("origin", 1, cols)),
      spreads_(record.table("spreads", 1, cols)),
      standardize_(record.flag("standardize")) {
  require_intact(
      (origin_.row().abs() <= kLargestValue).all() &&
          (spreads() == 0 || (spreads() >= kSmallestSpread && spreads() <= 2 * kLargestValue))
              .all(),
      "a column's scale is out of range");
  if (record.has("weights")) weights_ = record.matrix("weights", 1, cols);
  require_intact((weights_ >= kLeastWeight && weights_ <= 1).all(),
                 "a column's weight is out of range");
  if (record.has("own_units")) {
    own_units_ = record.matrix("own_units", 1, cols);
    require_intact((spreads() == 0 || own_units_ >= kSmallestSpread).all(),
                   "a unit is out of range");
  }
  set_units();
}

Record Scaling::record() const {
  Record record;
  if (own_units_.size() > 0) record.set("own_units", own_units_);
  if (is_weighted()) record.set("weights", weights_);
  record.set("origin", origin_).set("spreads", spreads_).set("standardize", standardize_);
  return record;
}

Scaling Scaling::weighted(const RowArray& weights) const {
  Scaling copy = *this;
  copy.weights_ = weights;
  copy.set_units();
  return copy;
}

Scaling Scaling::in_units(const RowArray& units) const {
  Scaling copy = *this;
  copy.own_units_ = units.min(kLargestValue).max(kSmallestSpread);
  copy.set_units();
  return copy;
}

void Scaling::set_units() {
  const double widest = spreads().maxCoeff();
  common_unit_ = standardize_ || own_units_.size() > 0 || widest == 0
                     ? 1
                     : std::ldexp(1.0, std::ilogb(widest));
  units_.set_zero(1, cols());
  factors_.set_zero(1, cols());
  for (Index j = 0; j < cols(); ++j) {
    if (spreads_(0, j) == 0) continue;
    const double unit = standardize_ ? spreads_(0, j) : common_unit_;
    units_(0, j) =
        (own_units_.size() > 0 ? own_units_[j] : unit) / (is_weighted() ? weights_[j] : 1);
    factors_(0, j) = 1 / units_(0, j);
  }
}

void Scaling::offset(const double* row, const double* anchor, double* out) const {
  offset_row(row, anchor, factors_, kFarthest, out);
}

void Scaling::apply(const MatrixView& rows, Table& out) const {
  out.resize(rows.rows(), cols());
  for (Index i = 0; i < rows.rows(); ++i) apply(rows.row(i).data(), out.data(i));
}

bool Scaling::moves_a_constant(const double* row) const {
  for (Index j = 0; j < cols(); ++j) {
    if (!varies(j) && !same_to_rounding(origin_(0, j), row[j])) return true;
  }
  return false;
}

bool Scaling::suits(const MatrixView& rows, const VectorView& weights) const {
  for (Index i = 0; i < rows.rows(); ++i) {
    if (weights[i] > 0 && moves_a_constant(rows.row(i).data())) return false;
  }
  return in_range(rows, weights);
}

bool Scaling::in_range(const MatrixView& rows, const VectorView& weights) const {
  for (Index i = 0; i < rows.rows(); ++i) {
    if (weights[i] == 0) continue;
    const double farthest =
        ((rows.row(i).array() - origin_.row()) * factors_.row()).abs().maxCoeff();
    if (farthest > 2 * kFarthestTrainingValue) return false;
  }
  return true;
}

void Scaling::rounding(const double* anchor, const double* means, const double* variances,
                       double* out) const {
  const ConstRow variance(variances, cols());
  const auto mean = ConstRow(anchor, cols()) * factors_.row() + ConstRow(means, cols());
  Row error(out, cols());
  error = (kValueError * (mean.square() + variance).sqrt())
              .min(kLargestShareOfSpread * spreads() * factors_.row());
  error = (variance > 0).select(error, 0.0);
}

double Scaling::rounding(Index col, double anchor, double mean, double variance) const {
  mean += anchor * factors_(0, col);
  const double error = std::min(kValueError * std::sqrt(mean * mean + variance),
                                kLargestShareOfSpread * spreads_(0, col) * factors_(0, col));
  return variance > 0 ? error : 0;
}

double Scaling::most_rounding(const double* anchor, double mean_square) const {
  const double size = (ConstRow(anchor, cols()) * factors_.row()).matrix().norm();
  return kValueError * (size + std::sqrt(mean_square));
}

}  // namespace localdr
