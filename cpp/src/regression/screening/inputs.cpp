#include "regression/screening/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "regression/diagnostics/domain.hpp"
#include "regression/screening/support.hpp"

namespace localdr {
namespace {

constexpr Index kColumnFolds = 4;
constexpr Index kRowsForCalibration = 1000;
constexpr double kUsualShare = 0.9;
// A first look, from few rows, keeps those that depart this many times further than is usual out
// of the models that judge.
constexpr Index kRowsForFirstLook = 128;
constexpr double kUnusualMultiple = 5;
// Scattered faults can strike most rows, so the lower quartile sets a limit too.
constexpr double kMultipleOfQuartile = 30;
// In a column that is mostly constant, only a value this many times the other exceptions is wrong.
constexpr double kWildException = 1000;
// The others determine a column if they leave less than this share of its variance.
constexpr double kDeterminedShare = 0.1;
// A long tail thins out gradually. Rows stand apart if the next departure is this much smaller.
constexpr double kGapToTheRest = 2.5;
// Rows agree if their departures differ by less than this share.
constexpr double kAgreement = 0.4;
constexpr Index kMostCompared = 200;

// Whether two other groups depart from the rest as this row does. A value that is repeated exactly
// is a code or a stuck sensor, and no witness.
bool has_fellows(const Samples& samples, const Holdout& plan, const Departure& suspect,
                 const std::vector<Departure>& others, const ColumnModel& columns) {
  Table own;
  Table other;
  const double* x = samples.x.row(suspect.row);
  columns.inspect(x, own);
  std::vector<Index> fellows{suspect.row};
  for (Index i = 0, compared = 0; i < size_of(others) && compared < kMostCompared; ++i) {
    const Index row = others[i].row;
    if (std::abs(others[i].size - suspect.size) > kAgreement * std::abs(suspect.size)) continue;
    ++compared;
    if (samples.x.row(row)[suspect.column] == x[suspect.column] ||
        std::any_of(fellows.begin(), fellows.end(),
                    [&](Index fellow) { return !plan.informs(row, fellow); }))
      continue;
    columns.inspect(samples.x.row(row), other);
    if ((own.row() - other.row()).square().sum() <
        kAgreement * kAgreement * own.row().square().sum())
      fellows.push_back(row);
    if (fellows.size() > 2) return true;
  }
  return false;
}

// A model that has seen one fault takes others of its kind for ordinary. Each part on its own is
// likely to be free of them, so each looks at all the others.
void remove_unusual_rows(Job& job, const Samples& samples, std::vector<std::vector<Index>>& parts) {
  std::vector<std::vector<Index>> unusual(parts.size());
  const auto look = [&](Index f, Index /*end*/) {
    const InputModel model{fit_columns(samples, spread_sample(parts[f], kRowsForFirstLook)),
                           RowArray::Ones(samples.inputs())};
    std::vector<Index> rows;
    std::vector<double> sizes;
    Table workspace;
    for (Index other = 0; other < size_of(parts); ++other) {
      if (other != f) rows.insert(rows.end(), parts[other].begin(), parts[other].end());
    }
    sizes.reserve(rows.size());
    for (const Index row : rows)
      sizes.push_back(std::abs(model.worst_departure(samples, row, workspace).size));
    const double limit = std::min(kUnusualMultiple * quantile(sizes, kUsualShare),
                                  kMultipleOfQuartile * quantile(sizes, 0.25));
    for (Index i = 0; i < size_of(rows); ++i) {
      if (sizes[i] > limit) unusual[f].push_back(rows[i]);
    }
  };
  parallel_for(job, size_of(parts), 1, [&] { return look; });

  std::unordered_set<Index> all;
  for (const std::vector<Index>& rows : unusual) all.insert(rows.begin(), rows.end());
  const auto is_unusual = [&](Index row) { return all.count(row) > 0; };
  for (std::vector<Index>& part : parts) {
    if (std::all_of(part.begin(), part.end(), is_unusual)) continue;
    part.erase(std::remove_if(part.begin(), part.end(), is_unusual), part.end());
  }
}

}  // namespace

InputModel InputModel::from(const Record& record, Index cols) {
  InputModel model{ColumnModel(record, cols), record.matrix("usual_departures", 1, cols),
                   record.number("distance_limit")};
  require_intact(model.usual_departures.minCoeff() >= 1, "its usual departures are out of range");
  return model;
}

Record InputModel::record() const {
  return columns.record()
      .set("usual_departures", usual_departures)
      .set("distance_limit", distance_limit);
}

Departure InputModel::worst_departure(const Samples& samples, Index row, Table& workspace) const {
  columns.inspect(samples.x.row(row), workspace);
  for (const Index gap : samples.gaps[row]) workspace(0, gap) = 0;
  Index column = 0;
  const double size = (workspace.row().abs() / usual_departures).maxCoeff();
  workspace.row().abs().maxCoeff(&column);
  if (columns.mostly_constant(column) && std::abs(workspace(2, column)) < kWildException)
    return {row};
  return {row, column, std::copysign(size, workspace(0, column)),
          columns.expected(samples.x.row(row), column, workspace(0, column)),
          size > Departure::kWild && columns.own_share(column) < kDeterminedShare};
}

bool InputModel::contradicts_itself(const Table& departures) const {
  for (Index j = 0; j < departures.cols(); ++j) {
    if (std::abs(departures(0, j)) > Departure::kSuspicious * usual_departures[j] &&
        !columns.mostly_constant(j))
      return true;
  }
  return false;
}

ColumnModel fit_columns(const Samples& samples, const std::vector<Index>& rows) {
  std::vector<Index> chosen;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(chosen),
               [&](Index row) { return samples.input_weights[row] > 0; });
  chosen = spread_sample(chosen, ColumnModel::useful_rows(samples.inputs()));
  Matrix values = samples.x.select(chosen);
  // A column that these rows lack takes its level from any row that has it.
  std::vector<Index> known(samples.inputs(), size_of(chosen));
  for (Index i = 0; i < values.rows(); ++i) {
    for (const Index gap : samples.gaps[chosen[i]]) {
      values(i, gap) = std::numeric_limits<double>::quiet_NaN();
      if (--known[gap] > 0) continue;
      for (Index row = 0; row < samples.end() && std::isnan(values(i, gap)); ++row)
        values(i, gap) = samples.x.row(row)[gap];
    }
  }
  return ColumnModel(values);
}

HeldOutColumns::HeldOutColumns(Job& job, const Samples& samples, const Holdout& plan, bool wary)
    : samples_(samples),
      folds_(plan.folds(kColumnFolds, samples.end())),
      models_(folds_.folds.size()) {
  const Index p = samples.inputs();
  std::vector<std::vector<Index>> parts;
  parts.reserve(folds_.folds.size());
  for (const Fold& fold : folds_.folds)
    parts.push_back(spread_sample(fold.tested, ColumnModel::useful_rows(p) / (kColumnFolds - 1)));
  if (wary) remove_unusual_rows(job, samples, parts);

  const Index per_fold = std::min(kRowsForCalibration, ColumnModel::useful_rows(p)) / kColumnFolds;
  std::vector<std::vector<Index>> tested;
  std::vector<Index> starts{0};
  for (const std::vector<Index>& part : parts)
    starts.push_back(starts.back() + size_of(tested.emplace_back(spread_sample(part, per_fold))));
  Matrix departures(p, starts.back());
  std::vector<double> distances(starts.back());
  const auto measure = [&](Index f, Index /*end*/) {
    std::vector<Index> training;
    for (Index other = 0; other < size_of(parts); ++other) {
      if (other != f) training.insert(training.end(), parts[other].begin(), parts[other].end());
    }
    const InputModel& model = models_[f].emplace(InputModel{fit_columns(samples, training), {}});
    Table workspace;
    for (Index i = 0; i < size_of(tested[f]); ++i) {
      distances[starts[f] + i] = model.columns.inspect(samples.x.row(tested[f][i]), workspace);
      departures.col(starts[f] + i) = workspace.row().abs().transpose();
    }
  };
  parallel_for(job, size_of(folds_.folds), 1, [&] { return measure; });

  distance_limit_ = robust_limit(distances);
  usual_departures_.resize(p);
  const double normal = normal_multiple(kUsualShare);
  for (Index j = 0; j < p; ++j) {
    usual_departures_[j] =
        std::max(quantile(as_list(departures.row(j).transpose()), kUsualShare), normal);
  }
  for (auto& model : models_) {
    if (model) model->usual_departures = usual_departures_;
  }
}

std::vector<Departure> HeldOutColumns::find_suspects(Job& job, const Holdout& plan) const {
  constexpr Index kRowsPerChunk = 256;
  std::vector<Departure> all(folds_.tested.size());
  for (Index f = 0; f < size_of(folds_.folds); ++f) {
    const Fold& fold = folds_.folds[f];
    const InputModel& model = models_[f].value();  // NOLINT(bugprone-unchecked-optional-access)
    const auto make_worker = [&] {
      return [&, workspace = Table()](Index begin, Index end) mutable {
        for (Index i = begin; i < end; ++i)
          all[fold.start + i] = model.worst_departure(samples_, fold.tested[i], workspace);
      };
    };
    parallel_for(job, size_of(fold.tested), kRowsPerChunk, make_worker);
  }

  const auto ordinary = [&](const Departure& d) {
    return std::abs(d.size) < Departure::kSuspicious / kGapToTheRest;
  };
  all.erase(std::remove_if(all.begin(), all.end(), ordinary), all.end());
  std::stable_sort(all.begin(), all.end(), [](const Departure& a, const Departure& b) {
    return std::abs(a.size) < std::abs(b.size);
  });
  std::vector<Departure> suspects;
  bool apart = false;
  for (Index i = 0; i < size_of(all); ++i) {
    const double size = std::abs(all[i].size);
    apart = apart || (size >= Departure::kSuspicious &&
                      (i == 0 || size > kGapToTheRest * std::abs(all[i - 1].size)));
    if ((apart || all[i].is_spike) && samples_.believed[all[i].row] == 0 &&
        !has_fellows(
            samples_, plan, all[i], all,
            models_.front().value().columns))  // NOLINT(bugprone-unchecked-optional-access)
      suspects.push_back(all[i]);
    checkpoint();
  }
  return suspects;
}

}  // namespace localdr
