#include "regression/screening/held_out_columns.hpp"

#include <algorithm>
#include <cmath>

#include "support/robust.hpp"

namespace localdr {
namespace {

bool holds_levels(const Samples& samples, const std::vector<Index>& rows, Index column) {
  std::vector<double> distinct;
  for (Index i = 0; i < size_of(rows) && size_of(distinct) < kFewestDistinct; ++i) {
    const double value = samples.x.row(rows[i])[column];
    if (!samples.is_gap(rows[i], column) &&
        std::count(distinct.begin(), distinct.end(), value) == 0)
      distinct.push_back(value);
  }
  return size_of(distinct) < kFewestDistinct;
}

}  // namespace

ColumnModel fit_columns(const Samples& samples, const std::vector<Index>& rows) {
  std::vector<Index> chosen;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(chosen),
               [&](Index row) { return samples.input_weights[row] > 0; });
  // Gaps make the fit take several rounds, so rows with gaps are left out if they are few.
  constexpr Index kRowsPerNegligibleRow = 20;
  const auto has_gaps = [&](Index row) { return !samples.gaps[row].empty(); };
  if (std::count_if(chosen.begin(), chosen.end(), has_gaps) * kRowsPerNegligibleRow <=
      size_of(chosen))
    chosen.erase(std::remove_if(chosen.begin(), chosen.end(), has_gaps), chosen.end());
  chosen = spread_sample(chosen, ColumnModel::useful_rows(samples.inputs()));
  Matrix values = samples.x.select(chosen);
  // A column that these rows lack takes its level from any row that has it.
  std::vector<Index> known(samples.inputs(), size_of(chosen));
  for (Index i = 0; i < values.rows(); ++i) {
    for (const Index gap : samples.gaps[chosen[i]]) {
      values(i, gap) = kGap;
      if (--known[gap] > 0) continue;
      for (Index row = 0; row < samples.end() && std::isnan(values(i, gap)); ++row)
        values(i, gap) = samples.x.row(row)[gap];
    }
  }
  return ColumnModel(values);
}

HeldOutColumns::HeldOutColumns(Job& job, const Samples& samples, const Holdout& plan,
                               const std::vector<bool>& unseen)
    : folds_(plan.folds(kScreenFolds, samples.end())),
      fold_of_row_(samples.end(), -1),
      models_(folds_.folds.size()),
      strictness_(RowArray::Zero(samples.inputs())),
      determined_(strictness_) {
  const Index useful = ColumnModel::useful_rows(samples.inputs());
  std::vector<std::vector<Index>> parts;
  std::vector<Index> tested;
  std::vector<Index> starts{0};
  for (const Fold& fold : folds_.folds) {
    for (const Index row : fold.tested) fold_of_row_[row] = size_of(parts);
    parts.push_back(spread_sample(fold.tested, useful / (kScreenFolds - 1)));
    for (const Index row :
         spread_sample(parts.back(), std::min(kMostScreenRows, useful) / kScreenFolds))
      tested.push_back(row);
    starts.push_back(size_of(tested));
  }

  Matrix departures(samples.inputs(), tested.size());
  std::vector<double> distances(tested.size());
  const auto measure = [&](Index f, Index /*end*/) {
    std::vector<Index> training;
    for (Index other = 0; other < size_of(parts); ++other) {
      if (other != f) training.insert(training.end(), parts[other].begin(), parts[other].end());
    }
    const auto is_unseen = [&](Index row) { return !unseen.empty() && unseen[row]; };
    if (!std::all_of(training.begin(), training.end(), is_unseen))
      training.erase(std::remove_if(training.begin(), training.end(), is_unseen), training.end());
    models_[f] = std::make_unique<InputModel>(
        InputModel{ColumnModel(samples.x.select(training)), {}, {}, 0});
    const Matrix rows =
        samples.x.select({tested.begin() + starts[f], tested.begin() + starts[f + 1]});
    Table found;
    Table workspace;
    models_[f]->columns.find_departures(rows, found, workspace, &distances[starts[f]]);
    departures.middleCols(starts[f], rows.rows()) = found.matrix().cwiseAbs().transpose();
  };
  parallel_for(job, size_of(folds_.folds), 1, [&] { return measure; });

  distance_limit_ = robust_limit(distances);
  usual_distance_ = quantile(distances, kOrdinaryShare);
  if (!tested.empty()) set_limits(samples, tested, departures);
}

// A column that repeats one value or a few has no limit: a rare level always departs far more than
// the frequent ones do.
void HeldOutColumns::set_limits(const Samples& samples, const std::vector<Index>& tested,
                                const Matrix& departures) {
  std::vector<double> sizes;
  for (Index j = 0; j < samples.inputs(); ++j) {
    const auto is_constant = [&](const auto& model) { return model->columns.mostly_constant(j); };
    if (std::any_of(models_.begin(), models_.end(), is_constant) ||
        holds_levels(samples, tested, j))
      continue;
    sizes.clear();
    for (Index i = 0; i < size_of(tested); ++i) {
      if (!samples.is_gap(tested[i], j)) sizes.push_back(departures(j, i));
    }
    const double scale = std::max(robust_scale(sizes), 1.0);
    strictness_[j] = 1 / std::max(InputModel::kLeastLimit * scale, robust_limit(sizes));
    // Even a channel that is all noise cannot be a set point, so a spike in it is wrong.
    determined_[j] =
        samples.layout->is_in_spectrum(j) || is_determined(models_.front()->columns, j, scale) ? 1
                                                                                               : 0;
  }
  for (const auto& model : models_) *model = calibrated(std::move(model->columns));
}

Strangeness HeldOutColumns::inspect(Job& job, const Samples& samples) const {
  Strangeness result{std::vector<double>(samples.end(), kGap),
                     std::vector<double>(samples.end(), 1)};
  for (Index f = 0; f < size_of(folds_.folds); ++f) {
    const std::vector<Index>& tested = folds_.folds[f].tested;
    const auto measure = [&](Index begin, Index end) {
      Vector distances(end - begin);
      const Vector departures = models_[f]->largest_departures(
          samples.x.select({tested.begin() + begin, tested.begin() + end}), distances.data());
      for (Index i = begin; i < end; ++i) {
        result.departures[tested[i]] = departures[i - begin];
        result.allowances[tested[i]] = models_[f]->allowance(distances[i - begin]);
      }
    };
    parallel_for(job, size_of(tested), screening_chunk(samples.inputs()), [&] { return measure; });
  }
  return result;
}

}  // namespace localdr
