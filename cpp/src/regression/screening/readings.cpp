#include "regression/screening/readings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "support/robust.hpp"

namespace localdr {
namespace {

constexpr Index kRowsForFirstLook = 24;

// Returns whether the row has any.
bool add_wrong_readings(const Samples& samples, Index row, const InputModel& model,
                        std::vector<Suspect>& suspects) {
  const RowArray x = samples.with_gaps(row);
  const std::vector<Reading> wrong = model.wrong_readings(x.data());
  for (const auto& [column, expected, size] : wrong)
    suspects.push_back({{row, Outlier::Reason::kInputs, column, x[column], expected}, size});
  checkpoint();
  return !wrong.empty();
}

}  // namespace

std::vector<Suspect> set_aside_far_readings(Samples& samples) {
  RowArray least = RowArray::Constant(samples.inputs(), std::numeric_limits<double>::infinity());
  RowArray most = -least;
  for (Index row = 0; row < samples.end(); ++row) {
    const double* x = samples.x.row(row);
    for (Index j = 0; j < samples.inputs(); ++j) {
      least[j] = std::min(least[j], x[j]);
      most[j] = std::max(most[j], x[j]);
    }
  }
  const Matrix few =
      samples.x.select(spread_sample(first_numbers(samples.end()), kRowsForFirstLook));
  std::vector<Suspect> suspects;
  for (Index j = 0; j < samples.inputs(); ++j) {
    // If a column's extremes are not far from a few of its values, it need not be sorted.
    const OrdinaryRange rough({few.col(j).begin(), few.col(j).end()});
    if (!rough.has_levels() && !rough.is_far(least[j]) && !rough.is_far(most[j])) continue;
    const std::vector<double> values = as_list(samples.x.matrix().col(j));
    const OrdinaryRange range(values);
    for (Index row = 0; row < samples.end(); ++row) {
      if (!range.is_far(values[row])) continue;
      suspects.push_back(far_suspect(range, {row, Outlier::Reason::kInputs, j, values[row]}));
      samples.set_aside(suspects.back().outlier);
      samples.x.row(row)[j] = kGap;
    }
    checkpoint();
  }
  return suspects;
}

FirstLook::FirstLook(const Samples& samples, const std::vector<Index>& rows)
    : stands_apart(samples.end()) {
  // Only the rows that the held-out models learn from can hide a fault.
  const std::vector<Index> seen =
      spread_sample(rows, 2 * ColumnModel::useful_rows(samples.inputs()));
  const std::vector<Index> learnt = spread_sample(seen, kScreenFolds * kRowsForFirstLook);
  const Matrix values = samples.x.select(seen);
  std::vector<bool> has_wrong_reading(seen.size());
  for (Index look = 0; look < kScreenFolds && size_of(learnt) >= kScreenFolds * kFewestDistinct;
       ++look) {
    std::vector<Index> few;
    for (Index i = look; i < size_of(learnt); i += kScreenFolds) few.push_back(learnt[i]);
    const RowArray ones = RowArray::Ones(samples.inputs());
    InputModel model{ColumnModel(samples.x.select(few)), ones, ones};
    for (Index j = 0; j < ones.size(); ++j)
      model.strictness[j] = model.columns.mostly_constant(j) ? 0 : 1;
    const Vector sizes = model.largest_departures(values);
    const double limit = OrdinaryRange::kFar * robust_scale(as_list(sizes));
    if (!(limit > 0)) continue;
    model.strictness /= limit;
    for (Index i = 0; i < size_of(seen); ++i) {
      if (sizes[i] <= limit || has_wrong_reading[i]) continue;
      has_wrong_reading[i] = add_wrong_readings(samples, seen[i], model, readings);
      stands_apart[seen[i]] = !has_wrong_reading[i];
    }
  }
}

std::vector<Suspect> contradicted_readings(const Samples& samples, const HeldOutColumns& held_out,
                                           const std::vector<double>& departures) {
  std::vector<Suspect> suspects;
  for (Index row = 0; row < samples.end(); ++row) {
    if (departures[row] > 1) add_wrong_readings(samples, row, *held_out.model_for(row), suspects);
  }
  return suspects;
}

Outlier whole_row_outlier(const Samples& samples, Index row, const InputModel& model) {
  Index column = 0;
  model.departures_of(samples.x.matrix().row(row)).maxCoeff(&column);
  RowArray x = samples.with_gaps(row);
  const double value = samples.x.row(row)[column];
  x[column] = kGap;
  return {row, Outlier::Reason::kInputs, column, value, model.judge(x, column, value).expected,
          true};
}

std::vector<Suspect> wrong_rows(const Samples& samples, const HeldOutColumns& held_out,
                                const std::vector<double>& departures) {
  std::vector<Suspect> suspects;
  if (std::none_of(departures.begin(), departures.end(), [](double size) { return size > 1; }))
    return suspects;
  const OrdinaryRange range(departures);
  for (Index row = 0; row < samples.end(); ++row) {
    if (!(departures[row] > 1 && range.is_far(departures[row]))) continue;
    suspects.push_back({whole_row_outlier(samples, row, *held_out.model_for(row)),
                        range.spans_to(departures[row]) / OrdinaryRange::kFar});
  }
  return suspects;
}

bool merge_into_rows(std::vector<Suspect>& wrong, Index columns) {
  std::map<Index, std::vector<Suspect>> by_row;
  for (const Suspect& suspect : wrong) by_row[suspect.outlier.row].push_back(suspect);
  wrong.clear();
  bool changed = false;
  for (auto& [row, suspects] : by_row) {
    const bool whole = std::any_of(suspects.begin(), suspects.end(),
                                   [](const Suspect& each) { return each.outlier.whole_row; });
    if (whole ? suspects.size() > 1 : 2 * size_of(suspects) > columns) {
      suspects = {*std::max_element(suspects.begin(), suspects.end(),
                                    [](const auto& a, const auto& b) { return a.size < b.size; })};
      changed = suspects[0].outlier.whole_row = true;
    }
    wrong.insert(wrong.end(), suspects.begin(), suspects.end());
  }
  return changed;
}

}  // namespace localdr
