#include "regression/screening/held_out_references.hpp"

#include <algorithm>
#include <cmath>

#include "regression/screening/input_model.hpp"
#include "support/robust.hpp"

namespace localdr {
namespace {

constexpr Index kRowsForScale = 80;
constexpr Index kTriedCounts[] = {1, 2, 3, 4, 6, 8, 11, 15, 20};

// The row of `sizes` with the smallest errors, and their scale. It sums their square roots, so that
// wild errors do not decide.
std::pair<Index, double> most_accurate(const Matrix& sizes) {
  Index best = 0;
  sizes.cwiseSqrt().rowwise().sum().minCoeff(&best);
  return {best, robust_scale(as_list(sizes.row(best).transpose()))};
}

}  // namespace

HeldOutReferences::HeldOutReferences(Job& job, const Samples& samples, const View& view,
                                     const Holdout& plan, const ColumnModel& columns, Index output,
                                     const std::vector<Index>& trusted)
    : samples_(samples),
      view_(view),
      plan_(plan),
      columns_(columns),
      trusted_(Targets::of_rows(samples, output, trusted)),
      fold_of_row_(samples.end()) {
  const Index most = std::max<Index>((view.scaling().spreads() > 0).count(), 1);
  std::vector<Index> counts;
  for (const Index count : kTriedCounts) {
    if (counts.empty() || counts.back() < most) counts.push_back(std::min(count, most));
  }
  const std::vector<Index> tested = spread_sample(trusted, kRowsForScale);
  const double global = fit_global(job, tested, counts);
  const double least = std::max(std::min(global, try_local(job, tested, counts)), kLeastErrorScale);
  scale_ = clamp_to_finite(least * trusted_.scaling.units()[0]);
}

double HeldOutReferences::error_of(double prediction, Index row) const {
  return std::abs(trusted_.difference(prediction, samples_.y.row(row)[trusted_.columns[0]]));
}

double HeldOutReferences::fit_global(Job& job, const std::vector<Index>& tested,
                                     const std::vector<Index>& counts) {
  const TrainingSet set = context().set;
  const FoldList folds = plan_.folds(kScreenFolds, samples_.end());
  std::vector<std::vector<LinearFit>> fits(folds.folds.size());
  const auto fit_fold = [&](Index f, Index /*end*/) {
    std::vector<Index> rows = plan_.training(folds.folds[f]);
    rows.erase(
        std::remove_if(rows.begin(), rows.end(), [&](Index row) { return !trusted_.present(row); }),
        rows.end());
    DirectSolver solver(set, {});
    solver.prepare_quickly(
        trusted_.evenly(spread_sample(rows.empty() ? tested : rows, kMostScreenRows)),
        {counts.back()});
    for (const Index count : counts) fits[f].push_back(solver.linear_fit(count));
    for (const Index row : folds.folds[f].tested) fold_of_row_[row] = f;
  };
  parallel_for(job, size_of(folds.folds), 1, [&] { return fit_fold; });

  Matrix sizes(counts.size(), tested.size());
  Table workspace;
  for (Index i = 0; i < sizes.cols(); ++i) {
    for (Index c = 0; c < sizes.rows(); ++c) {
      fits[fold_of_row_[tested[i]]][c].predict(set, set.x.row(tested[i]), &sizes(c, i), workspace);
      sizes(c, i) = error_of(sizes(c, i), tested[i]);
    }
  }
  const auto [best, scale] = most_accurate(sizes);
  for (const std::vector<LinearFit>& fold : fits) global_.push_back(fold[best]);
  return scale;
}

double HeldOutReferences::try_local(Job& job, const std::vector<Index>& tested,
                                    const std::vector<Index>& counts) {
  Matrix sizes(counts.size(), tested.size());
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    for (Index c = 0; c < sizes.rows(); ++c)
      sizes(c, i) = error_of(query.estimates.predictions(c, 0), tested[i]);
  };
  solve_rows(job, context().euclidean(), {{kUsualLocality, {counts}}}, tested,
             plan_.withholding(tested), [&] { return record; });
  const auto [best, scale] = most_accurate(sizes);
  local_count_ = counts[best];
  return scale;
}

double HeldOutReferences::global_prediction(Index row, Table& workspace) const {
  const TrainingSet set = context().set;
  double prediction = 0;
  global_[fold_of_row_[row]].predict(set, set.x.row(row), &prediction, workspace);
  return prediction;
}

double HeldOutReferences::fill_deviation(Index row) const {
  if (samples_.gaps[row].empty()) return 0;
  RowArray slopes = global_[fold_of_row_[row]].slopes().row();
  context().set.to_original_units(0, Row(slopes.data(), slopes.size()));
  Table workspace;
  return columns_.fill_deviation(
      samples_.gaps[row], view_.recipe().pull_back(samples_.x.row(row), slopes.data(), workspace));
}

std::vector<HeldOutReferences::Expectation> HeldOutReferences::expect(
    Job& job, const std::vector<Index>& rows) const {
  // Where the two models disagree both may be wrong, so a larger error is expected.
  constexpr double kShareOfDisagreement = 0.25;
  std::vector<Expectation> found(rows.size());
  const auto record = [&](Index i, Index /*fit*/, const Query& query) {
    Table workspace;
    const double local = query.estimates.predictions(0, 0);
    const double global = global_prediction(rows[i], workspace);
    found[i] = {error_of(local, rows[i]) < error_of(global, rows[i]) ? local : global,
                std::max({scale_, fill_deviation(rows[i]),
                          kShareOfDisagreement * std::abs(local - global)})};
  };
  solve_rows(job, context().euclidean(), {{kUsualLocality, {{local_count_}}}}, rows,
             plan_.withholding(rows), [&] { return record; });
  return found;
}

}  // namespace localdr
