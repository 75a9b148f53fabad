#include "regression/screening/replicates.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "regression/screening/company.hpp"
#include "screening/replicates.hpp"

namespace localdr {
namespace {

// Rows that show whether there are any replicates. Only then are all rows searched.
constexpr Index kSurveyedRows = 400;
constexpr double kShareWorthASearch = 0.01;
// Equal outputs mark replicates if they are this much commoner among the nearest rows than outputs
// that are next to each other. Rounded outputs make both alike.
constexpr double kEqualOverAdjacent = 3;
constexpr Index kNearestForEquality = 5;
// The rows are a time series if this share have their nearest unrelated row beside them.
constexpr double kShareBeside = 0.25;
constexpr Index kFewestInSeries = 60;

// Each row's rank among the distinct outputs, or -1 if it has none.
std::vector<Index> output_levels(const Samples& samples, const RowOrder& order) {
  std::vector<Index> levels(samples.end(), -1);
  Index level = 0;
  for (Index i = 0; i < samples.end(); ++i) {
    const ConstRow y(samples.y.row(order.by_value[i]), samples.outputs());
    const ConstRow previous(samples.y.row(order.by_value[std::max<Index>(i - 1, 0)]),
                            samples.outputs());
    if (!(y == previous || (y.isNaN() && previous.isNaN())).all()) ++level;
    if (!y.isNaN().all()) levels[order.by_value[i]] = level;
  }
  return levels;
}

bool equal_outputs_mark_replicates(const std::vector<Index>& levels, const std::vector<Index>& rows,
                                   const std::vector<Neighborhood>& lists) {
  std::unordered_map<Index, double> repeats;
  for (const Index row : rows) ++repeats[levels[row]];
  double equal = 0;
  double adjacent = 1;
  for (Index i = 0; i < size_of(rows); ++i) {
    if (levels[rows[i]] < 0) continue;
    // A value that many rows hold, such as zero, counts only once.
    const double holders = repeats[levels[rows[i]]];
    const double share = holders > kFewScans ? 1 / holders : 1;
    for (Index n = 0; n < std::min(kNearestForEquality, lists[i].size()); ++n) {
      const Index step = std::abs(levels[lists[i].rows[n]] - levels[rows[i]]);
      equal += step == 0 ? share : 0;
      adjacent += step == 1 ? share / 2 : 0;  // a level has two beside it
    }
  }
  const Index level_count = 1 + *std::max_element(levels.begin(), levels.end());
  return level_count * kMostReplicates >= size_of(levels) && equal > kEqualOverAdjacent * adjacent;
}

bool is_series(const Samples& samples, const std::vector<Index>& rows,
               const std::vector<Neighborhood>& lists) {
  const Index window = std::max<Index>(3, samples.end() / 1000);
  double beside = 0;
  for (Index i = 0; i < size_of(rows); ++i) {
    const auto unrelated =
        std::find_if(lists[i].rows.begin(), lists[i].rows.end(),
                     [&](Index other) { return samples.groups[other] != samples.groups[rows[i]]; });
    if (unrelated != lists[i].rows.end() && std::abs(*unrelated - rows[i]) <= window) ++beside;
  }
  return samples.end() >= kFewestInSeries &&
         beside > kShareBeside * static_cast<double>(rows.size());
}

}  // namespace

void find_relations(Job& job, Samples& samples, RowOrder& order) {
  const Index n = samples.end();
  RowGroups groups(n);
  std::unordered_map<Index, Index> first_with_label;
  for (Index row = 0; row < n; ++row) {
    if (samples.labels[row] != Samples::kNoLabel)
      groups.join(row, first_with_label.emplace(samples.labels[row], row).first->second);
  }
  const auto name_groups = [&] {
    for (Index row = 0; row < n; ++row) samples.groups[row] = samples.arrivals[groups.first(row)];
  };
  name_groups();
  // A row's replicates are sought among its nearest rows, but not among more than a fifth of all.
  const Index relatives = std::min(kMostReplicates, n / 5);
  if (relatives < 2) return order.check_sorted(samples);

  const std::vector<Index> surveyed = spread_sample(order.by_value, kSurveyedRows);
  const ReplicateFinder finder(job, samples.x.matrix(),
                               Scaling(samples.x.matrix(), Vector::Ones(n), true), surveyed,
                               relatives, kFewScans);
  const auto join_unlabelled = [&](const ReplicateFinder::Relatives& candidates) {
    const auto is_labelled = [&](Index row) { return samples.labels[row] != Samples::kNoLabel; };
    const auto unlabelled = [&](Index row, const Neighborhood& nearest) {
      std::vector<Index> rows = is_labelled(row) ? std::vector<Index>() : candidates(row, nearest);
      rows.erase(std::remove_if(rows.begin(), rows.end(), is_labelled), rows.end());
      return rows;
    };
    double found = 0;
    for (Index i = 0; i < size_of(surveyed); ++i)
      found += unlabelled(surveyed[i], finder.survey()[i]).empty() ? 0 : 1;
    if (found > (n <= kSurveyedRows ? 0 : kShareWorthASearch * kSurveyedRows))
      finder.join(job, order.by_value, unlabelled, groups);
  };

  join_unlabelled(
      [&](Index /*row*/, const Neighborhood& nearest) { return finder.twins(nearest); });
  const std::vector<Index> levels = output_levels(samples, order);
  if (samples.classes == 0 && equal_outputs_mark_replicates(levels, surveyed, finder.survey())) {
    join_unlabelled([&](Index row, const Neighborhood& nearest) {
      std::vector<Index> equal;
      std::copy_if(nearest.rows.begin(), nearest.rows.end(), std::back_inserter(equal),
                   [&](Index other) { return levels[row] >= 0 && levels[other] == levels[row]; });
      return equal;
    });
  }
  name_groups();
  order.is_series = is_series(samples, surveyed, finder.survey());
  order.check_sorted(samples);
}

}  // namespace localdr
