#include "regression/screening/cleaning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "regression/screening/references.hpp"
#include "regression/screening/replicates.hpp"
#include "regression/screening/support.hpp"
#include "support/validation.hpp"

namespace localdr {
namespace {

// A set point shows in this many rows, whose errors are shifted by this many times their spread.
constexpr Index kFewestAtSetPoint = 5;
constexpr double kClearShift = 2;

void require_values(const RowStore& values, const char* name) {
  for (Index j = 0; j < values.cols(); ++j) {
    require(!values.matrix().col(j).array().isNaN().all(), "column ", j, " of ", name,
            " has no values: it is NaN in every row of positive weight");
  }
}

bool has_gaps(const Samples& samples) {
  return std::any_of(samples.gaps.begin(), samples.gaps.end(),
                     [](const auto& gaps) { return !gaps.empty(); });
}

void fill_gaps(Job& job, Samples& samples, const ColumnModel& columns) {
  constexpr Index kRowsPerChunk = 256;
  const auto fill = [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      for (const Index gap : samples.gaps[row]) samples.x.row(row)[gap] = std::nan("");
      if (!samples.gaps[row].empty()) columns.fill(samples.x.row(row));
    }
  };
  if (has_gaps(samples)) parallel_for(job, samples.end(), kRowsPerChunk, [&] { return fill; });
}

// Screening holds out no more than a row's replicates. The rest of its batch, and its neighbours in
// time, can then vouch for it.
Holdout dealt_plan(const Samples& samples, RowOrder order,
                   const std::function<bool(Index)>& covers) {
  constexpr Index kMostReplicates = 32;
  order.is_series = false;
  order.largest_group = kMostReplicates;
  Holdout plan(samples, order, covers);
  if (plan.group_count() >= kFewestScreened) return plan;
  order.largest_group = kMostScans;
  return {samples, order, covers};
}

// A suspect stays if the outputs bear it out: it is then an unusual sample, not a wrong reading.
class Suspects {
 public:
  Suspects(Samples& samples, std::vector<Departure> departures)
      : samples_(samples), departures_(std::move(departures)), verdicts_(departures_.size()) {
    for (const Departure& departure : departures_) samples.set_aside(departure.outlier(samples));
  }

  void hear(const Judge& judge, Index output) {
    std::vector<Index> places;
    std::vector<Index> rows;
    for (Index i = 0; i < size_of(departures_); ++i) {
      const Index row = departures_[i].row;
      if (departures_[i].is_spike || std::isnan(samples_.y.row(row)[output])) continue;
      places.push_back(i);
      rows.push_back(row);
    }
    const std::vector<Verdict> found = judge.judge_strangers(rows);
    find_set_points(judge, places);
    for (Index k = 0; k < size_of(rows); ++k) {
      verdicts_[places[k]] = std::max(verdicts_[places[k]].value_or(0), found[k].surprise);
    }
  }

  // Returns whether any stay aside.
  bool settle() {
    std::vector<Outlier> outliers(samples_.outliers.begin() + size_of(departures_),
                                  samples_.outliers.end());
    bool any = false;
    for (Index i = 0; i < size_of(departures_); ++i) {
      const Index row = departures_[i].row;
      const double size = std::abs(departures_[i].size);
      // A far row's prediction is as far off as the slopes are, so it is allowed more.
      const std::optional<double> surprise = verdicts_[i];
      const bool borne = surprise ? *surprise < kGrossError + std::min(size, Departure::kWild) / 4
                                  : size < Departure::kWild;
      if ((borne && !departures_[i].is_spike) || set_points_.count(i) > 0) {
        samples_.take_back(row);
      } else {
        outliers.push_back(samples_.outliers[i]);
        any = true;
      }
    }
    samples_.outliers = std::move(outliers);
    return any;
  }

 private:
  // Rows that share one exact value hold a code, or a set point. Only a set point shifts y.
  void find_set_points(const Judge& judge, const std::vector<Index>& places) {
    std::map<std::pair<Index, double>, std::vector<Index>> by_value;
    for (const Index i : places) {
      const Outlier reading = departures_[i].outlier(samples_);
      by_value[{reading.column, reading.value}].push_back(i);
    }
    for (const auto& [value, alike] : by_value) {
      if (size_of(alike) < kFewestAtSetPoint) continue;
      std::vector<double> shifts;
      for (const Index i : alike)
        shifts.push_back(judge.surprise_without(departures_[i].outlier(samples_)));
      const double shift = quantile(shifts, 0.5);
      const double spread = normal_scale(as_list((as_vector(shifts).array() - shift).abs()), 0.5);
      if (std::abs(shift) > kClearShift * std::max(spread, 1.0))
        set_points_.insert(alike.begin(), alike.end());
    }
  }

  Samples& samples_;
  std::vector<Departure> departures_;
  std::vector<std::optional<double>> verdicts_;
  std::set<Index> set_points_;
};

// If all the rows of a class stand apart, that is what the class is like.
void spare_whole_classes(const Samples& samples, std::vector<Departure>& suspects) {
  std::vector<bool> ordinary(samples.end(), true);
  for (const Departure& suspect : suspects) ordinary[suspect.row] = false;
  const auto is_whole_class = [&](const Departure& suspect) {
    for (Index row = 0; row < samples.end(); ++row) {
      if (ordinary[row] && samples.y.matrix().row(row) == samples.y.matrix().row(suspect.row))
        return false;
    }
    return true;
  };
  suspects.erase(std::remove_if(suspects.begin(), suspects.end(), is_whole_class), suspects.end());
}

void screen_outputs(Job& job, Samples& samples, const RowOrder& order, const ColumnModel& columns,
                    Outliers mode, std::vector<View> views, Suspects& suspects) {
  // Beyond this, the rows' inner products cost more than the judges' few hundred fits.
  constexpr Index kMostRowsForShortcut = 1000;
  for (View& view : views) {
    view.prepare_search(samples);
    if (samples.size() <= kMostRowsForShortcut)
      view.prepare_shortcut(view.set(samples, {samples, {0}, true}), kUsualLocality.n_neighbors);
  }
  for (Index j = 0; j < samples.outputs(); ++j) {
    const Holdout plan =
        dealt_plan(samples, order, [&](Index row) { return samples.shares.row(row)[j] > 0; });
    if (plan.group_count() < kFewestScreened) continue;
    std::vector<Verdict> gross;
    const std::unique_ptr<Judge> judge =
        mode == Outliers::kAuto ? screen_references(job, samples, views, plan, columns, j, gross)
                                : std::make_unique<Judge>(job, samples, views[0], plan, columns, j,
                                                          std::vector<Index>());
    suspects.hear(*judge, j);
    for (const Index row : plan.rows())
      samples.shares.row(row)[j] = judge->share_after_filling(row);
    for (const Verdict& verdict : gross) {
      samples.set_aside({verdict.row, Outlier::Reason::kReference, j, samples.y.row(verdict.row)[j],
                         verdict.expected});
    }
  }
}

}  // namespace

Cleaned clean(Job& job, Samples& samples, Outliers mode, OutputKind kind,
              const std::function<std::vector<View>()>& make_views) {
  samples.restore();
  require_values(samples.x, "X");
  require_values(samples.y, "y");
  RowOrder order(samples);
  ColumnModel columns = fit_columns(samples, order.by_value);
  fill_gaps(job, samples, columns);
  find_relations(job, samples, order, kind == OutputKind::kQuantities);

  const auto usable = [&](Index row) { return samples.input_weights[row] > 0; };
  std::vector<Departure> departures;
  const Holdout plan = dealt_plan(samples, order, usable);
  if (mode == Outliers::kAuto && plan.group_count() >= kFewestScreened) {
    departures = HeldOutColumns(job, samples, plan, true).find_suspects(job, plan);
  }
  if (kind == OutputKind::kClasses) spare_whole_classes(samples, departures);
  Suspects suspects(samples, std::move(departures));
  if (kind == OutputKind::kQuantities && (mode == Outliers::kAuto || has_gaps(samples))) {
    screen_outputs(job, samples, order, columns, mode, make_views(), suspects);
  }
  const bool lost_rows = suspects.settle();
  for (Index j = 0; j < samples.outputs(); ++j) {
    require(samples.shares.matrix().col(j).maxCoeff() > 0, "column ", j,
            " of y has values only in rows whose inputs are wrong");
  }
  if (lost_rows) {
    columns = fit_columns(samples, order.by_value);
    fill_gaps(job, samples, columns);
  }
  const HeldOutColumns held_out(job, samples, Holdout(samples, order, usable), false);
  order.check_sorted(samples);
  return {std::move(order), held_out.calibrated(std::move(columns))};
}

}  // namespace localdr
