#include "regression/screening/input_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "inputs/scaling.hpp"
#include "support/chance.hpp"

namespace localdr {
namespace {

// A cosmic ray strikes up to this many channels. More are a band, which may be real.
constexpr Index kMostWrongReadings = 4;
constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

}  // namespace

bool is_determined(const ColumnModel& columns, Index column, double departure) {
  return departure * departure * columns.own_share(column) < 0.5;
}

InputModel InputModel::from(const Record& record, Index cols) {
  InputModel model{ColumnModel(record, cols), RowArray(cols), RowArray(cols),
                   record.number("distance_limit")};
  model.usual_distance = record.optional_number("usual_distance").value_or(model.distance_limit);
  if (record.has("strictness")) {
    model.strictness = record.matrix("strictness", 1, cols);
    model.determined = record.matrix("determined", 1, cols);
  } else {
    // Format version 2 has the usual departures, and its limits were a fixed multiple of them.
    constexpr double kLimitOfVersion2 = 15;
    const RowArray usual = record.matrix("usual_departures", 1, cols);
    for (Index j = 0; j < cols; ++j) {
      model.strictness[j] =
          model.columns.mostly_constant(j) ? 0 : 1 / (kLimitOfVersion2 * usual[j]);
      model.determined[j] = is_determined(model.columns, j, usual[j]) ? 1 : 0;
    }
  }
  require_intact((model.strictness >= 0 && model.strictness <= 1).all(),
                 "the limits of its readings are out of range");
  return model;
}

Record InputModel::record() const {
  Record record = columns.record();
  record.set("strictness", strictness).set("determined", determined);
  return record.set("distance_limit", distance_limit).set("usual_distance", usual_distance);
}

Vector InputModel::largest_departures(const MatrixView& rows, double* distances) const {
  // So many rows stay in cache, and share each pass over the components.
  constexpr Index kRowsAtOnce = 24;
  Vector largest(rows.rows());
  Table departures;
  Table workspace;
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    columns.find_departures(rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first)),
                            departures, workspace, distances ? distances + first : nullptr);
    for (Index i = 0; i < departures.rows(); ++i)
      largest[first + i] = (departures.row(i).abs() * strictness).maxCoeff();
  }
  return largest;
}

Reading InputModel::judge(const RowArray& row, Index column, double value) const {
  RowArray filled = row;
  columns.fill(filled.data());
  const Vector slopes = Vector::Unit(row.size(), column);
  const double deviation = columns.fill_deviation(gaps_in(row.data(), row.size()), slopes.data());
  const double departure = deviation > 0 ? std::abs(value - filled[column]) / deviation : 0;
  return {column, filled[column], clamp_to_finite(departure) * strictness[column]};
}

void InputModel::admit(const MatrixView& row) {
  Table departures;
  Table workspace;
  columns.find_departures(row, departures, workspace);
  strictness = strictness.min((kAlike * departures.row().abs()).inverse());
}

// Those of the readings that were taken out of `rest` that stand out. There are none if any of them
// is neither plainly wrong nor plainly right.
std::vector<Reading> InputModel::standing_out(const double* row, const RowArray& rest,
                                              const std::vector<Taken>& taken, double least) const {
  std::vector<Reading> wrong;
  for (const auto& [column, rival] : taken) {
    const Reading reading = judge(rest, column, row[column]);
    if (reading.size <= 1) continue;
    // If two readings contradict only each other, either may be the wrong one.
    RowArray without_rival = rest;
    without_rival[rival] = kGap;
    if (judge(without_rival, column, row[column]).size <= least) return {};
    wrong.push_back(reading);
  }
  return wrong;
}

// It takes out one reading after another, each time the one that departs most. Beside a wide spike
// that may be a right one, so it takes out more than may be wrong.
std::vector<Reading> InputModel::wrong_readings(const double* row) const {
  const Index p = strictness.size();
  const Index most_wrong = std::clamp<Index>(p / 4, 1, kMostWrongReadings);
  RowArray rest = ConstRow(row, p);
  std::vector<Taken> taken;
  std::vector<Index> emptied;
  double last_taken = 0;
  std::vector<Reading> wrong;
  Table departures;
  Table workspace;
  while (true) {
    RowArray filled = rest;
    columns.fill(filled.data());
    columns.find_departures(filled.matrix(), departures, workspace);
    RowArray sizes = rest.isNaN().select(0.0, departures.row().abs() * columns.departure_gains(emptied));
    const double remaining = (sizes * strictness).maxCoeff();
    if (last_taken > kAlike * remaining) {
      std::vector<Reading> found =
          standing_out(row, rest, taken, std::max(1.0, kAlike * remaining));
      if (!found.empty() && size_of(found) <= most_wrong) wrong = std::move(found);
    }
    if (remaining <= 1 || size_of(taken) == 2 * most_wrong - 1) return wrong;

    auto& [column, rival] = taken.emplace_back();
    sizes.maxCoeff(&column);
    if (determined[column] == 0) return wrong;
    last_taken = std::exchange(sizes[column], 0) * strictness[column];
    sizes.maxCoeff(&rival);
    rest[emptied.emplace_back(column)] = kGap;
  }
}

}  // namespace localdr
