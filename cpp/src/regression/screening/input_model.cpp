#include "regression/screening/input_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inputs/scaling.hpp"
#include "support/chance.hpp"

namespace localdr {
namespace {

// A cosmic ray strikes up to this many channels. More are a band, which may be real.
constexpr Index kMostWrongReadings = 4;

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
  record.set("distance_limit", distance_limit).set("usual_distance", usual_distance);
  return record;
}

Vector InputModel::largest_departures(const MatrixView& rows, double* distances,
                                      double* all) const {
  Vector largest(rows.rows());
  Table departures;
  Table workspace;
  for (Index first = 0; first < rows.rows(); first += kRowsInBlock) {
    columns.find_departures(rows.middleRows(first, std::min(kRowsInBlock, rows.rows() - first)),
                            departures, workspace, distances ? distances + first : nullptr);
    for (Index i = 0; i < departures.rows(); ++i) {
      largest[first + i] = (departures.row(i).abs() * strictness).maxCoeff();
      if (all) std::copy_n(departures.data(i), rows.cols(), all + (first + i) * rows.cols());
    }
  }
  return largest;
}

RowArray InputModel::departures_of(const RowArray& row, double* distance) const {
  RowArray filled = row;
  columns.fill(filled.data());
  RowArray departures(row.size());
  largest_departures(filled.matrix(), distance, departures.data());
  return row.isNaN().select(0.0, departures.abs());
}

Reading InputModel::judge(const RowArray& row, Index column, double value) const {
  RowArray filled = row;
  columns.fill(filled.data());
  const Vector slopes = Vector::Unit(row.size(), column);
  const double deviation = columns.fill_deviation(gaps_in(row.data(), row.size()), slopes.data());
  const double departure = deviation > 0 ? std::abs(value - filled[column]) / deviation : 0;
  return {column, filled[column], clamp_to_finite(departure) * strictness[column]};
}

void InputModel::admit(const RowArray& row) {
  strictness = strictness.min((kAlike * departures_of(row)).inverse());
}

// Of the readings that were taken out of `rest`, those that depart far more than the largest
// departure that `remains`. It returns none if one of them is ambiguous.
std::vector<Reading> InputModel::standing_out(const double* row, const RowArray& rest,
                                              const std::vector<Taken>& taken,
                                              double remains) const {
  std::vector<Reading> wrong;
  for (const auto& [column, rival] : taken) {
    const Reading reading = judge(rest, column, row[column]);
    if (reading.size <= 1) continue;
    // If two readings contradict only each other, either may be the wrong one.
    RowArray without_rival = rest;
    without_rival[rival] = kGap;
    if (determined[column] == 0 ||
        judge(without_rival, column, row[column]).size <= std::max(1.0, kAlike * remains))
      return {};
    wrong.push_back(reading);
  }
  return wrong;
}

std::vector<Reading> InputModel::wrong_readings(const double* row) const {
  const Index p = strictness.size();
  const Index most = std::clamp<Index>(p / 4, 1, kMostWrongReadings);
  RowArray rest = ConstRow(row, p);
  RowArray departures = departures_of(rest);
  double remains = (departures * strictness).maxCoeff();
  const double at_first = remains;
  std::vector<Taken> taken;
  std::vector<Reading> wrong;
  // It takes out one reading after another, each time the one that departs most.
  while (remains > 1 && size_of(taken) < most) {
    auto& [column, rival] = taken.emplace_back();
    departures.maxCoeff(&column);
    const double size = std::exchange(departures[column], 0) * strictness[column];
    departures.maxCoeff(&rival);
    rest[column] = kGap;
    departures = departures_of(rest);
    remains = (departures * strictness).maxCoeff();
    if (size <= kAlike * remains) continue;
    if (std::vector<Reading> found = standing_out(row, rest, taken, remains); !found.empty())
      wrong = found;
  }
  if (taken.empty()) return wrong;
  double distance = distance_without(row, wrong);
  if (!wrong.empty() && distance <= usual_distance) return wrong;

  // In a smooth spectrum, the right channels beside a wide spike depart as much as it does. So try
  // again with a whole window taken out.
  const auto [middle, rival] = taken.front();
  rest = ConstRow(row, p);
  taken.clear();
  for (Index j = std::max<Index>(middle - most, 0); j <= std::min(middle + most, p - 1); ++j) {
    if (!std::isnan(std::exchange(rest[j], kGap))) taken.push_back({j, rival});
  }
  remains = (departures_of(rest) * strictness).maxCoeff();
  const std::vector<Reading> wide =
      at_first > kAlike * remains ? standing_out(row, rest, taken, remains) : wrong;
  if (const double left = distance_without(row, wide); size_of(wide) <= most && left < distance) {
    wrong = wide;
    distance = left;
  }
  // If the repaired row is still far from the others, these readings were not the cause.
  if (distance_limit > 0 && distance > kAlike * kAlike * distance_limit) wrong.clear();
  return wrong;
}

double InputModel::distance_without(const double* row, const std::vector<Reading>& wrong) const {
  RowArray rest = ConstRow(row, strictness.size());
  for (const Reading& reading : wrong) rest[reading.column] = kGap;
  double distance = 0;
  departures_of(rest, &distance);
  return distance;
}

}  // namespace localdr
