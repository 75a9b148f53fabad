#include "regression/rows/samples.hpp"

#include <algorithm>
#include <cmath>

#include "regression/rows/arrangement.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

template <class Item>
std::vector<Item> tail(const std::vector<Item>& items, Index first) {
  return {items.begin() + first, items.end()};
}

Matrix zeros_for_gaps(const RowStore& values) {
  return values.matrix().array().isNaN().select(0.0, values.matrix());
}

Matrix checked_classes(const MatrixView& X, const ClassView& y) {
  require_training_data(X, "X", Gaps::kAllowed);
  require(y.size() == X.rows(), "X and y must have the same number of rows, got ", X.rows(),
          " and ", y.size());
  require(y.minCoeff() >= 0, "y must number the classes from 0, got ", y.minCoeff());
  require(y.maxCoeff() < LazyClassifier::kMostClasses, "y must have at most ",
          LazyClassifier::kMostClasses, " classes, got class number ", y.maxCoeff());
  return y.cast<double>();
}

// Format version 2 kept the corrections in their place.
Matrix given_references(const Record& record, const MatrixView& y) {
  if (record.has("corrections")) return y - record.matrix("corrections", y.rows(), y.cols());
  return record.has("given_y") ? record.matrix_with_gaps("given_y", y.rows(), y.cols()) : Matrix(y);
}

}  // namespace

Samples::Samples(std::shared_ptr<const Layout> layout, Index outputs, Index capacity)
    : x(size_of(layout->order()), capacity),
      y(outputs, capacity),
      given_y(outputs, capacity),
      shares(outputs, capacity),
      predictions(outputs, capacity),
      layout(std::move(layout)),
      ignored(size_of(this->layout->ignored())) {}

Samples::Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                 const IndexVector& given_groups)
    : Samples(std::make_shared<const Layout>(X.cols()), Y.cols(), std::min(X.rows(), Y.rows())) {
  take(X, Y, sample_weight, given_groups);
  require(size() > 0, "column 0 of y has no values: it is NaN in every row of positive weight");
}

Samples Samples::of_classes(const MatrixView& X, const ClassView& classes,
                            const VectorView& sample_weight, const IndexVector& given_groups) {
  Samples samples(X, checked_classes(X, classes), sample_weight, given_groups);
  samples.classes = classes.maxCoeff() + 1;
  return samples;
}

Samples Samples::later_classes(const MatrixView& X, const ClassView& y,
                               const VectorView& sample_weight,
                               const IndexVector& given_groups) const {
  Samples rows = later(X, checked_classes(X, y), sample_weight, given_groups);
  rows.classes = std::max(classes, y.maxCoeff() + 1);
  return rows;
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
    ignored.append(X.row(i).data());
    y.append(Y.row(i).data());
    shares.append(Y.row(i).data());
    gaps.push_back(gaps_in(X.row(i).data(), inputs()));
    weights.push_back(checked[i]);
    labels.push_back(given_groups.size() == 0 ? kNoLabel : std::max(given_groups[i], kNoLabel + 1));
    arrivals.push_back(i);
  }
  predictions = RowStore(zeros_for_gaps(y));
  given_y = y;
  groups = arrivals;
  restore();
}

Samples Samples::later(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                       const IndexVector& given_groups) const {
  const bool all_absent = sample_weight.size() == X.rows() && (sample_weight.array() == 0).all();
  Samples rows(std::make_shared<const Layout>(X.cols()), Y.cols(), 0);
  rows.take(X, Y, all_absent ? Vector() : Vector(sample_weight), given_groups);
  require(X.cols() == layout->given_cols(), "X must have ", layout->given_cols(), " columns, got ",
          X.cols());
  require(Y.cols() == outputs(), "y must have ", outputs(), " columns, got ", Y.cols());
  arrange(rows, layout);
  if (all_absent) rows.keep_newest(0);
  return rows.live();
}

void Samples::append_row(const Samples& other, Index row) {
  x.append(other.x.row(row));
  ignored.append(other.ignored.row(row));
  y.append(other.y.row(row));
  given_y.append(other.given_y.row(row));
  shares.append(other.shares.row(row));
  predictions.append(other.predictions.row(row));
  gaps.push_back(other.gaps[row]);
  weights.push_back(other.weights[row]);
  input_weights.push_back(other.input_weights[row]);
  labels.push_back(other.labels[row]);
  groups.push_back(given + other.groups[row]);
  arrivals.push_back(given + other.arrivals[row]);
}

void Samples::append(const Samples& later) {
  for (Index row = later.first; row < later.end(); ++row) append_row(later, row);
  for (const Outlier& outlier : later.outliers) outliers.emplace_back(outlier).row += given;
  given += later.given;
  classes = std::max(classes, later.classes);
  indicators = std::max(indicators, later.indicators);
}

Samples Samples::select(const std::vector<Index>& rows) const {
  Samples part(layout, outputs(), size_of(rows));
  for (const Index row : rows) part.append_row(*this, row);
  part.given = given;
  return part;
}

void Samples::keep_newest(std::optional<Index> count) {
  if (count) first = std::max(first, end() - *count);
  const auto retired = [&](const Outlier& outlier) {
    return size() == 0 || outlier.row < arrivals[first];
  };
  outliers.erase(std::remove_if(outliers.begin(), outliers.end(), retired), outliers.end());
}

Samples Samples::live() const {
  Samples copy(layout, outputs(), size());
  copy.append(*this);
  return copy;
}

Samples Samples::newest(std::optional<Index> count) && {
  keep_newest(count);
  if (first > 0) return live();
  return std::move(*this);
}

void Samples::restore() {
  for (const Outlier& outlier : outliers) {
    if (!outlier.is_reading()) continue;
    const Index row = row_of(outlier.row);
    x.row(row)[outlier.column] = outlier.value;
    gaps[row].erase(std::remove(gaps[row].begin(), gaps[row].end(), outlier.column),
                    gaps[row].end());
  }
  outliers.clear();
  input_weights = weights;
  for (Index row = 0; row < end(); ++row) {
    for (const Index col : gaps[row]) x.row(row)[col] = kGap;
    for (Index j = 0; j < outputs(); ++j) shares.row(row)[j] = std::isnan(y.row(row)[j]) ? 0 : 1;
  }
}

void Samples::set_aside(Outlier outlier) {
  const Index row = outlier.row;
  if (outlier.is_reading()) {
    x.row(row)[outlier.column] = outlier.expected;
    if (!is_gap(row, outlier.column))
      gaps[row].insert(std::upper_bound(gaps[row].begin(), gaps[row].end(), outlier.column),
                       outlier.column);
  } else {
    Row left(shares.row(row), outputs());
    (outlier.whole_row ? left.head(outputs()) : left.segment(outlier.column, 1)).setZero();
    if ((left == 0).all()) input_weights[row] = 0;
  }
  outlier.row = arrivals[row];
  outliers.push_back(outlier);
}

void Samples::take_back(const Outlier& reference) {
  const Index row = row_of(reference.row);
  input_weights[row] = weights[row];
  shares.row(row)[reference.column] = 1;
  const auto is_it = [&](const Outlier& each) {
    return each.row == reference.row && each.reason == reference.reason &&
           each.column == reference.column;
  };
  outliers.erase(std::remove_if(outliers.begin(), outliers.end(), is_it), outliers.end());
}

void Samples::fill(Index row, const ColumnModel& columns) {
  if (gaps[row].empty()) return;
  Row(x.row(row), inputs()) = with_gaps(row);
  columns.fill(x.row(row));
}

void Samples::expect_fillings() {
  for (Outlier& outlier : outliers) {
    if (outlier.is_reading()) outlier.expected = x.row(row_of(outlier.row))[outlier.column];
  }
}

RowArray Samples::with_gaps(Index row) const {
  RowArray values = x.matrix().row(row);
  values(gaps[row]) = kGap;
  return values;
}

Matrix Samples::as_given(const std::vector<Index>& rows) const {
  Matrix values = x.select(rows);
  put_back_readings(rows, values);
  return values;
}

void Samples::put_back_readings(const std::vector<Index>& rows, Matrix& values) const {
  for (const Outlier& outlier : outliers) {
    const auto [place, after] = std::equal_range(rows.begin(), rows.end(), row_of(outlier.row));
    if (outlier.is_reading() && place != after)
      values(place - rows.begin(), outlier.column) = outlier.value;
  }
}

RowArray Samples::corrections(Index row) const {
  const RowArray added = y.matrix().row(row) - given_y.matrix().row(row);
  return added.isNaN().select(0.0, added);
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
  for (const auto& [row, reason, column, value, expected, whole_row] : outliers) {
    Record& saved = set_aside.emplace_back().set("row", row).set("reason", reason);
    saved.set("column", column).set("value", value).set("expected", expected);
    saved.set("whole_row", whole_row);
  }
  Record record;
  record.set("x", x.matrix(first)).set_with_gaps("y", y.matrix(first)).set("gaps", gap_cells);
  record.set("weights", as_vector(weights, first)).set("shares_with_gaps", as_vector(lowered));
  if (((y.matrix(first) - given_y.matrix(first)).array().abs() > 0).any())
    record.set_with_gaps("given_y", given_y.matrix(first));
  record.set("predictions", predictions.matrix(first));
  layout->save(record);
  if (ignored.cols() > 0) record.set_with_gaps("ignored", ignored.matrix(first));
  if (classes > 0) record.set("indicators", indicators);
  record.set("labels", tail(labels, first));
  record.set("groups", tail(groups, first)).set("arrivals", tail(arrivals, first));
  record.set("given", given).set("outliers", std::move(set_aside));
  return record;
}

Samples::Samples(const Record& record, Index classes)
    : x(record.matrix("x")),
      y(record.matrix_with_gaps("y", end())),
      given_y(given_references(record, y.matrix())),
      weights(as_list(record.vector("weights", end()))),
      shares(y),
      predictions(record.has("predictions") ? record.matrix("predictions", end(), outputs())
                                            : zeros_for_gaps(y)),
      labels(record.integers("labels", end(), kNoLabel)),
      given(record.integer("given", end(), Record::kLargest / 2)),
      layout(std::make_shared<const Layout>(record, inputs())),
      ignored(layout->ignored().empty()
                  ? Matrix(end(), 0)
                  : record.matrix_with_gaps("ignored", end(), size_of(layout->ignored()))) {
  groups = record.integers("groups", end(), 0, given - 1);
  arrivals = record.integers("arrivals", end(), 0, given - 1);
  require_intact(x.matrix().size() > 0 && outputs() > 0 && as_vector(weights).minCoeff() > 0 &&
                     x.matrix().cwiseAbs().maxCoeff() <= kLargestValue &&
                     !(y.matrix().array().abs() > kLargestValue).any() &&
                     std::is_sorted(arrivals.begin(), arrivals.end(), std::less_equal()),
                 "its training rows are empty or out of range");
  gaps.resize(end());
  restore();
  for (const Index cell : record.integers("gaps", Record::kAny, 0, x.matrix().size() - 1)) {
    std::vector<Index>& of_row = gaps[cell / inputs()];
    require_intact(of_row.empty() || of_row.back() < cell % inputs(), "its gaps are out of order");
    of_row.push_back(cell % inputs());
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
    const bool in_x = reason == Outlier::Reason::kInputs;
    // In format version 2, a wrong reading took its whole row out.
    const Outlier outlier{row_of(saved.integer("row", 0, arrivals.back())),
                          reason,
                          saved.integer("column", 0, (in_x ? inputs() : outputs()) - 1),
                          saved.number("value"),
                          saved.number("expected"),
                          in_x && (!saved.has("whole_row") || saved.flag("whole_row"))};
    require_intact(
        !outlier.is_reading() || (x.row(outlier.row)[outlier.column] == outlier.expected &&
                                  std::abs(outlier.value) <= kLargestValue),
        "a wrong reading has no filling");
    set_aside(outlier);
  }
  if (classes == 0) return;
  indicators = record.has("indicators")
                   ? record.integer("indicators", std::max<Index>(classes - 1, 1), classes)
                   : outputs();
  read_classes(classes, !record.has("indicators"));
}

// Files before version 3 have a column of y for each indicator.
void Samples::read_classes(Index count, bool are_indicators) {
  classes = count;
  if (are_indicators) {
    require_intact(indicators == (classes == 2 ? 1 : classes),
                   "its outputs do not match its classes");
    Matrix numbers(end(), 1);
    for (Index row = 0, place = 0; row < end(); ++row) {
      const bool is_set = y.matrix().row(row).maxCoeff(&place) > 0;
      numbers(row, 0) = static_cast<double>(classes == 2 && is_set ? 1 : place);
    }
    given_y = predictions = y = RowStore(numbers);
    shares = RowStore(Matrix(shares.matrix().col(0)));
  }
  const auto numbers = y.matrix().array();
  require_intact(
      outputs() == 1 &&
          (numbers >= 0 && numbers < static_cast<double>(classes) && numbers == numbers.round())
              .all() &&
          std::all_of(outliers.begin(), outliers.end(),
                      [](const Outlier& each) { return each.reason == Outlier::Reason::kInputs; }),
      "a row's class is out of range");
}

}  // namespace localdr
