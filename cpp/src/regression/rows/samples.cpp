#include "regression/rows/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "inputs/column_model.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

template <class Item>
std::vector<Item> tail(const std::vector<Item>& items, Index first) {
  return {items.begin() + first, items.end()};
}

}  // namespace

Samples::Samples(Index inputs, Index outputs, Index capacity)
    : x(inputs, capacity),
      y(outputs, capacity),
      corrections(outputs, capacity),
      shares(outputs, capacity) {}

Samples::Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                 const IndexVector& given_groups)
    : Samples(X.cols(), Y.cols(), std::min(X.rows(), Y.rows())) {
  take(X, Y, sample_weight, given_groups);
  require(size() > 0, "column 0 of y has no values: it is NaN in every row of positive weight");
}

void Samples::take(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                   const IndexVector& given_groups) {
  require_training_data(X, "X", Gaps::kAllowed);
  require_same_rows(X, Y);
  require_training_data(Y, "y", Gaps::kAllowed);
  given = X.rows();
  const Vector checked = checked_weights(sample_weight, given, "sample_weight");
  require(given_groups.size() == 0 || given_groups.size() == given,
          "groups must have one entry for each of the ", given, " rows, got ", given_groups.size());
  for (Index i = 0; i < given; ++i) {
    if (checked[i] == 0 || Y.row(i).array().isNaN().all()) continue;
    x.append(X.row(i).data());
    y.append(Y.row(i).data());
    shares.append(Y.row(i).data());
    gaps.push_back(gaps_in(X.row(i).data(), inputs()));
    weights.push_back(checked[i]);
    labels.push_back(given_groups.size() == 0 ? kNoLabel : std::max(given_groups[i], kNoLabel + 1));
    arrivals.push_back(i);
  }
  corrections = RowStore(Matrix::Zero(end(), outputs()));
  groups = arrivals;
  input_weights = weights;
  believed.resize(end());
  restore();
}

Samples Samples::later(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                       const IndexVector& given_groups) const {
  const bool all_absent = sample_weight.size() == X.rows() && (sample_weight.array() == 0).all();
  Samples rows(X.cols(), Y.cols(), 0);
  rows.take(X, Y, all_absent ? Vector() : Vector(sample_weight), given_groups);
  require(X.cols() == inputs(), "X must have ", inputs(), " columns, got ", X.cols());
  require(Y.cols() == outputs(), "y must have ", outputs(), " columns, got ", Y.cols());
  if (all_absent) rows.keep_newest(0);
  return rows.live();
}

void Samples::append(const Samples& later) {
  x.append(later.x.matrix(later.first));
  y.append(later.y.matrix(later.first));
  corrections.append(later.corrections.matrix(later.first));
  shares.append(later.shares.matrix(later.first));
  for (Index row = later.first; row < later.end(); ++row) {
    gaps.push_back(later.gaps[row]);
    weights.push_back(later.weights[row]);
    input_weights.push_back(later.input_weights[row]);
    believed.push_back(later.believed[row]);
    labels.push_back(later.labels[row]);
    groups.push_back(given + later.groups[row]);
    arrivals.push_back(given + later.arrivals[row]);
  }
  for (const Outlier& outlier : later.outliers) outliers.emplace_back(outlier).row += given;
  recent_surprises = later.recent_surprises;
  given += later.given;
}

void Samples::keep_newest(std::optional<Index> count) {
  if (count) first = std::max(first, end() - *count);
  const auto retired = [&](const Outlier& outlier) {
    return size() == 0 || outlier.row < arrivals[first];
  };
  outliers.erase(std::remove_if(outliers.begin(), outliers.end(), retired), outliers.end());
}

Samples Samples::live() const {
  Samples copy(inputs(), outputs(), size());
  copy.append(*this);
  copy.wavelengths = wavelengths;
  return copy;
}

Samples Samples::newest(std::optional<Index> count) && {
  keep_newest(count);
  if (first > 0) return live();
  return std::move(*this);
}

void Samples::restore() {
  for (Index row = 0; row < end(); ++row) {
    for (const Index col : gaps[row]) x.row(row)[col] = std::numeric_limits<double>::quiet_NaN();
    take_back(row);
  }
  outliers.clear();
}

void Samples::take_back(Index row) {
  input_weights[row] = weights[row];
  for (Index j = 0; j < outputs(); ++j) shares.row(row)[j] = std::isnan(y.row(row)[j]) ? 0 : 1;
}

void Samples::pardon(Index row) {
  take_back(row);
  believed[row] = 1;
  const auto of_row = [&](const Outlier& outlier) { return outlier.row == arrivals[row]; };
  outliers.erase(std::remove_if(outliers.begin(), outliers.end(), of_row), outliers.end());
}

void Samples::set_aside(Outlier outlier) {
  const Index row = outlier.row;
  if (outlier.reason == Outlier::Reason::kInputs) {
    input_weights[row] = 0;
    std::fill_n(shares.row(row), outputs(), 0.0);
  } else {
    shares.row(row)[outlier.column] = 0;
  }
  outlier.row = arrivals[row];
  outliers.push_back(outlier);
}

Index Samples::row_of(Index arrival) const {
  return std::lower_bound(arrivals.begin(), arrivals.end(), arrival) - arrivals.begin();
}

Record Samples::record() const {
  std::vector<Index> gap_cells;
  std::vector<double> lowered;
  for (Index row = first; row < end(); ++row) {
    for (const Index col : gaps[row]) gap_cells.push_back((row - first) * inputs() + col);
    if (!gaps[row].empty()) lowered.insert(lowered.end(), shares.row(row), shares.row(row + 1));
  }
  std::vector<Record> set_aside;
  for (const auto& [row, reason, column, value, expected] : outliers) {
    Record& saved = set_aside.emplace_back().set("row", row).set("reason", reason);
    saved.set("column", column).set("value", value).set("expected", expected);
  }
  Record record;
  record.set("x", x.matrix(first)).set_with_gaps("y", y.matrix(first)).set("gaps", gap_cells);
  record.set("weights", as_vector(weights, first)).set("shares_with_gaps", as_vector(lowered));
  if (!corrections.matrix(first).isZero(0)) record.set("corrections", corrections.matrix(first));
  record.set("recent_surprises", recent_surprises).set("wavelengths", wavelengths);
  record.set("believed", tail(believed, first)).set("labels", tail(labels, first));
  record.set("groups", tail(groups, first)).set("arrivals", tail(arrivals, first));
  record.set("given", given).set("outliers", std::move(set_aside));
  return record;
}

Samples::Samples(const Record& record)
    : x(record.matrix("x")),
      y(record.matrix_with_gaps("y", end())),
      corrections(record.has("corrections") ? record.matrix("corrections", end(), outputs())
                                            : Matrix::Zero(end(), outputs())),
      weights(as_list(record.vector("weights", end()))),
      input_weights(weights),
      shares(y),
      believed(record.integers("believed", end(), 0, 1)),
      labels(record.integers("labels", end(), kNoLabel)),
      given(record.integer("given", end(), Record::kLargest / 2)),
      wavelengths(record.vector("wavelengths")),
      recent_surprises(record.matrix("recent_surprises")) {
  groups = record.integers("groups", end(), 0, given - 1);
  arrivals = record.integers("arrivals", end(), 0, given - 1);
  require_intact(x.matrix().size() > 0 && outputs() > 0 && as_vector(weights).minCoeff() > 0 &&
                     x.matrix().cwiseAbs().maxCoeff() <= kLargestValue &&
                     !(y.matrix().array().abs() > kLargestValue).any() &&
                     std::is_sorted(arrivals.begin(), arrivals.end(), std::less_equal()) &&
                     (recent_surprises.rows() == 0 || recent_surprises.cols() == outputs() + 1),
                 "its training rows are empty or out of range");
  gaps.resize(end());
  restore();
  for (const Index cell : record.integers("gaps", Record::kAny, 0, x.matrix().size() - 1)) {
    gaps[cell / inputs()].push_back(cell % inputs());
  }
  const Vector lowered = record.vector("shares_with_gaps");
  for (Index row = 0, next = 0; row < end(); ++row) {
    for (Index j = 0; j < outputs() && !gaps[row].empty(); ++j, ++next) {
      require_intact(next < lowered.size() && lowered[next] >= 0 && lowered[next] <= 1,
                     "a row's share is out of range");
      shares.row(row)[j] *= lowered[next];
    }
  }
  for (const Record& saved : record.records("outliers")) {
    const auto reason = saved.choice("reason", Outlier::Reason::kInputs);
    set_aside({row_of(saved.integer("row", 0, arrivals.back())), reason,
               saved.integer("column", 0,
                             (reason == Outlier::Reason::kInputs ? inputs() : outputs()) - 1),
               saved.number("value"), saved.number("expected")});
  }
}

}  // namespace localdr
