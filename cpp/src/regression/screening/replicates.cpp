#include "regression/screening/replicates.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>

#include "regression/engine/query_worker.hpp"

namespace localdr {
namespace {

// Rows that show whether there are any replicates. Only then are all rows searched.
constexpr Index kSurveyedRows = 400;
constexpr double kShareWorthASearch = 0.01;
// A row's replicates are among this many neighbours, and among a fifth of the rows.
constexpr Index kMostRelatives = 32;
// A larger tight cluster is more likely a class or an operating point, to which queries return.
constexpr Index kMostTwins = 11;
// Twins are this many times closer than the next row, and chance would rarely leave such a gap.
constexpr double kLeastGap = 3;
constexpr double kChanceOfGap = 1e-4;
// Equal outputs mark replicates if they are this much commoner among the nearest rows than outputs
// that are next to each other. Rounded outputs make both alike.
constexpr double kEqualOverAdjacent = 3;
constexpr Index kNearestForEquality = 5;
// A group that holds more than this share of the rows, and more than a row's relatives, is a chain.
constexpr Index kRowsPerLargestGroup = 20;
// Past this many operations, all rows are searched in a few random directions, where a tree works.
constexpr double kMostExactWork = 4e9;
constexpr Index kRandomDirections = 8;
// The rows are a time series if this share have their nearest unrelated row beside them.
constexpr double kShareBeside = 0.25;
constexpr Index kFewestInSeries = 60;

// Each row's nearest other rows, in order.
std::vector<Neighborhood> nearest_rows(Job& job, const Samples& samples, const Scaling& scaling,
                                       const Embedding& embedding, const std::vector<Index>& rows,
                                       Index count) {
  const NeighborIndex index(embedding, samples.x.matrix());
  const Targets everyone(samples);
  std::vector<Neighborhood> lists(rows.size());
  const auto keep = [&](Index i, Neighborhood& found) {
    found.sort();
    lists[i].rows.assign(found.rows.begin(), found.rows.begin() + count);
    lists[i].distances.assign(found.distances.begin(), found.distances.begin() + count);
  };
  const RowFilter others = [&](Index i, Index row) { return row != rows[i]; };
  const ProductCache no_cache;
  const FitSource source{{samples.x, scaling, everyone}, index, no_cache, {}};
  if (size_of(rows) == samples.end()) {
    weigh_queries(job, source, {count, Kernel::kUniform, {}}, samples.x.matrix(), others,
                  [&] { return keep; });
  } else {
    weigh_queries(job, source, {count, Kernel::kUniform, {}}, samples.x.select(rows), others,
                  [&] { return keep; });
  }
  return lists;
}

Embedding random_directions(const Scaling& scaling) {
  Table map(kRandomDirections, scaling.cols());
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): fits are repeatable
  for (Index i = 0; i < map.rows(); ++i) {
    for (double& value : map.row(i))
      value = static_cast<double>(random()) / std::mt19937::max() - 0.5;
  }
  return Embedding::linear(scaling, std::move(map));
}

// Decides which of a row's neighbours are its replicates, from what the surveyed rows show.
class Kinship {
 public:
  Kinship(const Samples& samples, const RowOrder& order, const std::vector<Index>& rows,
          const std::vector<Neighborhood>& lists, bool use_outputs)
      : levels_(samples.end(), -1) {
    // In d dimensions, twice as many neighbours reach 2^(1/d) times as far.
    std::vector<double> growths;
    for (const Neighborhood& list : lists) {
      const double half = list.distances[(list.size() - 1) / 2];
      if (half > 0) growths.push_back(std::log2(list.distances.back() / half));
    }
    dimension_ = 1 / std::clamp(quantile(growths, 0.5), 0.1, 1.0);
    if (!use_outputs) return;

    Index level = 0;
    for (Index i = 0; i < samples.end(); ++i) {
      const ConstRow y(samples.y.row(order.by_value[i]), samples.outputs());
      const ConstRow previous(samples.y.row(order.by_value[std::max<Index>(i - 1, 0)]),
                              samples.outputs());
      if (!(y == previous || (y.isNaN() && previous.isNaN())).all()) ++level;
      if (!y.isNaN().all()) levels_[order.by_value[i]] = level;
    }
    double equal = 0;
    double adjacent = 1;
    for (Index i = 0; i < size_of(rows); ++i) {
      for (Index n = 0; n < std::min(kNearestForEquality, lists[i].size()) && levels_[rows[i]] >= 0;
           ++n) {
        const Index step = std::abs(levels_[lists[i].rows[n]] - levels_[rows[i]]);
        equal += step == 0 ? 1 : 0;
        adjacent += step == 1 ? 0.5 : 0;  // a level has two beside it
      }
    }
    const bool few_rows_a_level = (level + 1) * kMostRelatives >= samples.end();
    outputs_tell_ = few_rows_a_level && equal > kEqualOverAdjacent * adjacent;
  }

  Index count_twins(const Neighborhood& list) const {
    for (Index k = std::min(kMostTwins, list.size() - 1); k > 0; --k) {
      const double gap = std::pow(kChanceOfGap, -1 / (static_cast<double>(k) * dimension_));
      if (list.distances[k] > std::max(gap, kLeastGap) * list.distances[k - 1]) return k;
    }
    return 0;
  }

  bool share_outputs(Index a, Index b) const {
    return outputs_tell_ && levels_[a] >= 0 && levels_[a] == levels_[b];
  }

  bool any_relative(Index row, const Neighborhood& list) const {
    return count_twins(list) > 0 ||
           std::any_of(list.rows.begin(), list.rows.end(),
                       [&](Index other) { return share_outputs(row, other); });
  }

 private:
  // Each row's rank among the distinct outputs, or -1 if it has none.
  std::vector<Index> levels_;
  double dimension_ = 1;
  bool outputs_tell_ = false;
};

// Sets of rows, each known by its first.
class Unions {
 public:
  explicit Unions(Index rows) : parents_(first_numbers(rows)) {}

  Index first(Index row) {
    while (parents_[row] != row) {
      parents_[row] = parents_[parents_[row]];
      row = parents_[row];
    }
    return row;
  }
  void join(Index a, Index b) {
    const auto [low, high] = std::minmax({first(a), first(b)});
    parents_[high] = low;
  }

 private:
  std::vector<Index> parents_;
};

// Joins pairs of rows without labels, and leaves out the chains that this would make.
template <class Related>
void join_related(const Samples& samples, const std::vector<Neighborhood>& lists, Related related,
                  Unions& groups) {
  const Index n = samples.end();
  Unions joined(n);
  for (Index row = 0; row < n; ++row) {
    for (Index k = 0; k < lists[row].size(); ++k) {
      const Index other = lists[row].rows[k];
      if (samples.labels[row] == Samples::kNoLabel && samples.labels[other] == Samples::kNoLabel &&
          related(row, k))
        joined.join(row, other);
    }
  }
  std::vector<Index> sizes(n);
  for (Index row = 0; row < n; ++row) ++sizes[joined.first(row)];
  const Index largest = std::max(n / kRowsPerLargestGroup, lists.front().size() + 1);
  for (Index row = 0; row < n; ++row) {
    if (sizes[joined.first(row)] <= largest) groups.join(row, joined.first(row));
  }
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

void find_relations(Job& job, Samples& samples, RowOrder& order, bool use_outputs) {
  const Index n = samples.end();
  Unions groups(n);
  std::unordered_map<Index, Index> first_with_label;
  for (Index row = 0; row < n; ++row) {
    if (samples.labels[row] != Samples::kNoLabel)
      groups.join(row, first_with_label.emplace(samples.labels[row], row).first->second);
  }
  const auto name_groups = [&] {
    for (Index row = 0; row < n; ++row) samples.groups[row] = samples.arrivals[groups.first(row)];
  };
  name_groups();
  const Index relatives = std::min(kMostRelatives, n / 5);
  if (relatives < 2) return;

  const std::vector<Index> all = first_numbers(n);
  const std::vector<Index> surveyed =
      n <= kSurveyedRows ? all : spread_sample(order.by_value, kSurveyedRows);
  const Scaling scaling(samples.x.matrix(), Vector::Ones(n), true);
  const std::vector<Neighborhood> survey =
      nearest_rows(job, samples, scaling, Embedding::euclidean(scaling), surveyed, relatives);
  const Kinship kinship(samples, order, surveyed, survey, use_outputs);
  double with_relatives = 0;
  for (Index i = 0; i < size_of(surveyed); ++i) {
    if (samples.labels[surveyed[i]] == Samples::kNoLabel &&
        kinship.any_relative(surveyed[i], survey[i]))
      ++with_relatives;
  }

  if (with_relatives > (n <= kSurveyedRows ? 0 : kShareWorthASearch * kSurveyedRows)) {
    const bool exact =
        samples.inputs() <= kRandomDirections ||
        static_cast<double>(n) * static_cast<double>(samples.x.matrix().size()) <= kMostExactWork;
    const std::vector<Neighborhood> lists =
        n <= kSurveyedRows
            ? survey
            : nearest_rows(job, samples, scaling,
                           exact ? Embedding::euclidean(scaling) : random_directions(scaling), all,
                           relatives);
    std::vector<Index> twins(n);
    for (Index row = 0; row < n; ++row) twins[row] = kinship.count_twins(lists[row]);
    join_related(samples, lists, [&](Index row, Index k) { return k < twins[row]; }, groups);
    join_related(
        samples, lists,
        [&](Index row, Index k) { return kinship.share_outputs(row, lists[row].rows[k]); }, groups);
    name_groups();
  }
  order.is_series = !order.is_sorted && is_series(samples, surveyed, survey);
}

}  // namespace localdr
