#include "regression/upkeep/intake.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "regression/screening/readings.hpp"
#include "regression/screening/references.hpp"

namespace localdr {
namespace {

// The stored rows that may be company for later ones: a sample of all, the newest, and the latest
// that were set aside.
std::vector<Index> possible_peers(const Samples& stored) {
  constexpr Index kNewest = 200;
  std::set<Index> rows;
  for (const Index place : spread_sample(first_numbers(stored.size()), Company::kMostCompared))
    rows.insert(stored.first + place);
  for (Index back = 1; back <= kNewest; ++back) {
    if (back <= stored.size()) rows.insert(stored.end() - back);
    if (back <= size_of(stored.outliers))
      rows.insert(stored.row_of(stored.outliers.end()[-back].row));
  }
  return {rows.begin(), rows.end()};
}

// The scans of a sample count once as company. They are the rows of a small labelled group, or a
// few rows in succession that have the same label and reference.
std::vector<Index> groups_for_company(const Samples& rows, Index output) {
  std::map<Index, std::vector<Index>> by_label;
  for (Index row = 0; row < rows.end(); ++row) by_label[rows.labels[row]].push_back(row);
  std::vector<Index> groups = rows.groups;
  for (const auto& [label, members] : by_label) {
    if (label == Samples::kNoLabel) continue;
    const bool is_sample = size_of(members) <= most_replicates(rows.size());
    for (const Index row : members) groups[row] = rows.arrivals[is_sample ? members[0] : row];
  }
  for (Index first = 0, end = 1; first < rows.end(); first = end++) {
    while (end < rows.end() && rows.labels[end] == rows.labels[first] &&
           rows.y.row(end)[output] == rows.y.row(first)[output])
      ++end;
    if (end - first <= kMostReplicates)
      std::fill(&groups[first], &groups[end - 1] + 1, groups[first]);
  }
  return groups;
}

}  // namespace

Intake::Intake(const FittedModel& model, Samples later, const Execution& execution)
    : model_(model), later_(std::move(later)) {
  const bool has_gaps = later_.x.matrix().hasNaN();
  if (has_gaps && !model.inputs()) return;
  is_complete_ = true;
  if (later_.size() == 0 || !(model.screens() || has_gaps)) return;

  Report report;
  if (model.classes()) {
    model.for_each_chunk(later_.x.matrix(), execution, 0, &report, [](Job&, Chunk&) {});
    set_aside_inputs(report.repairs);
    return;
  }
  Matrix fill_deviations;
  const Matrix predictions = model.predict(later_.x.matrix(), execution, &report, &fill_deviations);
  set_aside_inputs(report.repairs);
  for (Index j = 0; j < later_.outputs(); ++j)
    judge_references(find_suspects(j, predictions, fill_deviations));
}

void Intake::set_aside_inputs(const std::vector<Outlier>& repairs) {
  for (const Outlier& reading : repairs) later_.set_aside(reading);
  for (Index row = 0; row < later_.size(); ++row) {
    later_.fill(row, model_.inputs()->columns);
    if (!model_.screens()) continue;
    // A row at a new set point is far out too, but its readings agree with each other.
    const MatrixView x = later_.x.matrix().row(row);
    const bool is_wrong =
        model_.extent().are_far(x)[0] &&
        (2 * size_of(model_.extent().absurd_columns(x.data())) > later_.inputs() ||
         model_.inputs()->largest_departures(x)[0] > OrdinaryRange::kFar);
    if (is_wrong) later_.set_aside(whole_row_outlier(later_, row, *model_.inputs()));
  }
  later_.expect_fillings();
}

// Also sets the rows' predictions, and lowers the shares of those that had gaps.
std::vector<Suspect> Intake::find_suspects(Index output, const Matrix& predictions,
                                           const Matrix& fill_deviations) {
  const double scale = std::max(model_.error_scale(output), model_.screen_scale(output));
  std::vector<Suspect> suspects;
  for (Index row = 0; row < later_.size() && scale > 0; ++row) {
    double& share = later_.shares.row(row)[output];
    if (share == 0) continue;
    share = filled_share(fill_deviations(row, output), scale);
    const double y = later_.y.row(row)[output];
    later_.predictions.row(row)[output] = predictions(row, output);
    const double error = clamp_to_finite(y - predictions(row, output));
    if (!model_.screens() || std::abs(error) <= kSuspectError * scale) continue;
    double distance = 0;
    model_.inputs()->largest_departures(later_.x.matrix().row(row), &distance);
    const double size = size_of_error(error, std::max(scale, fill_deviations(row, output)),
                                      model_.inputs()->allowance(distance), model_.spread(output));
    if (size > 1)
      suspects.push_back(
          {{row, Outlier::Reason::kReference, output, y, predictions(row, output)}, size});
  }
  return suspects;
}

void Intake::judge_references(std::vector<Suspect> suspects) {
  if (suspects.empty()) return;
  const Index output = suspects[0].outlier.column;
  const Samples& stored = model_.samples();
  Samples rows = stored.select(possible_peers(stored));
  const Index first_later = rows.end();
  const OrdinaryRange range(as_list(rows.y.matrix().col(output)));
  rows.append(later_);
  const std::vector<Index> groups = groups_for_company(rows, output);
  Company company(rows, model_.inputs()->columns, first_numbers(rows.end()), groups,
                  Company::Order::kSeries);
  const Evidence evidence =
      evidence_of_errors(rows, output, as_list(rows.predictions.matrix().col(output)));

  for (Suspect& suspect : suspects) {
    suspect.outlier.row += first_later;
    suspect.is_absurd = range.spans_to(suspect.outlier.value) > OrdinaryRange::kAbsurd;
  }
  const std::vector<bool> real = company.are_real(suspects, evidence);
  std::optional<Suspect> accepted;
  for (Index i = 0; i < size_of(suspects); ++i) {
    if (real[i]) accepted = suspects[i];
    suspects[i].outlier.row -= first_later;
    if (!real[i]) later_.set_aside(suspects[i].outlier);
  }
  if (!accepted) return;

  // The first rows of a shift or a regime were set aside for lack of company. Judge them again.
  const double error = evidence.errors[accepted->outlier.row];
  std::vector<Suspect> earlier;
  for (Outlier outlier : stored.outliers) {
    const Index row = rows.row_of(outlier.row);
    if (outlier.reason != Outlier::Reason::kReference || outlier.column != output ||
        row >= first_later || rows.arrivals[row] != outlier.row ||
        !is_off_alike(error, evidence.errors[row]))
      continue;
    outlier.row = row;
    earlier.push_back({outlier, accepted->size * evidence.errors[row] / error,
                       range.spans_to(outlier.value) > OrdinaryRange::kAbsurd});
  }
  const std::vector<bool> now_real = company.are_real(earlier, evidence);
  for (Index i = 0; i < size_of(earlier); ++i) {
    if (now_real[i])
      taken_back_.emplace_back(earlier[i].outlier).row = rows.arrivals[earlier[i].outlier.row];
  }
}

// Only all rows together can tell a new set point from a stuck sensor. To bound the cost, this is
// true only each time that the run has grown fourfold.
bool Intake::has_run_of_wrong_inputs() const {
  constexpr Index kFirstRun = 8;
  const auto run_of = [](const Samples& rows) {
    std::set<Index> wrong;
    for (const Outlier& outlier : rows.outliers) {
      if (outlier.reason == Outlier::Reason::kInputs) wrong.insert(outlier.row);
    }
    Index run = 0;
    while (run < rows.size() && wrong.count(rows.arrivals.end()[-run - 1]) > 0) ++run;
    return run;
  };
  const Index run = run_of(later_);
  const Index before = run > 0 && run == later_.size() ? run_of(model_.samples()) : 0;
  Index next = kFirstRun;
  while (next <= before) next *= 4;
  return before + run >= next;
}

}  // namespace localdr
