#include "curves/replicates.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "curves/axes.hpp"
#include "curves/tour.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// A tight group of up to kFewScans rows is a sample. One of up to kMostScans may be a cluster
// instead, which a curve should pass through. It is one if the rows could not fill kManySamples
// such groups, or if the groups line up.
constexpr Index kFewScans = 10;
constexpr Index kMostScans = 128;
constexpr Index kManySamples = 15;
// Groups line up if the mean cosine of the turns along a path through them is above this. Noise of
// their own would make it zigzag. More groups than kMostToured show the curve by their means alone.
constexpr double kGentleTurns = 0.65;
constexpr Index kMostToured = 200;
// A group this many times as large as the usual one is a cluster of samples.
constexpr double kUnusualSize = 4;
// The nearest row outside a group is at least this many times as far as the farthest within it.
constexpr double kSeparation = 2.5;
// The farthest of many scans is an extreme. So a group of more than kFewScans is measured at its
// median, and needs only this much room beyond the farthest.
constexpr double kRoom = 1.5;
// Chance puts up to half of the rows of a thin curve in such groups, so two in three must be.
constexpr Index kProbes = 48;
constexpr Index kProbesPerLoneRow = 3;
// The rows come in order across the data. One with no replicate among this many around it is alone.
constexpr Index kScreenedRows = 8000;
// Samples that touch have no gap around them. They reach this many times as far as the usual group.
constexpr double kSpareReach = 1.5;
// A row's group is sought among the rows of about this many samples, which keeps the time linear.
constexpr double kSamplesInWindow = 500;

// How many of a row's nearest rows come before the last wide gap.
Index before_gap(const std::vector<Neighbor>& nearest) {
  for (auto count = size_of(nearest) - 1; count > 0; --count) {
    const double width = nearest[count < kFewScans ? count - 1 : count / 2].distance;
    const double farthest = nearest[count - 1].distance;
    if (nearest[count].distance > std::max(kSeparation * width, kRoom * farthest)) return count;
  }
  return 0;
}

struct UsualGroup {
  double size;
  /// From one of its rows to the farthest other.
  double reach;
  double samples_per_row;
};

// Judged from a few rows. There is none if too many of those are alone.
std::optional<UsualGroup> usual_group(const Cloud& cloud, Index most_scans) {
  const Selection probes = thin(cloud.weights, kProbes);
  std::vector<double> sizes;
  std::vector<double> reaches;
  Index alone = 0;
  double samples = 0;
  for (const Index row : probes.rows) {
    std::vector<Neighbor> nearest =
        nearest_rows(cloud.points, cloud.points, row, most_scans, kScreenedRows);
    if (cloud.rows() > kScreenedRows && before_gap(nearest) > 0) {
      nearest = nearest_rows(cloud.points, cloud.points, row, most_scans);
    }
    const Index others = before_gap(nearest);
    samples += 1 / static_cast<double>(others + 1);
    if (others > 0) {
      sizes.push_back(static_cast<double>(others + 1));
      reaches.push_back(nearest[others - 1].distance);
    } else if (++alone * kProbesPerLoneRow > probes.weights.size()) {
      return std::nullopt;
    }
  }
  return UsualGroup{quantile(sizes, 0.5), quantile(reaches, 0.5),
                    samples / static_cast<double>(probes.rows.size())};
}

// Numbers each row's group, from 0.
std::vector<Index> find_groups(const Cloud& cloud, const UsualGroup& usual, Index most_scans) {
  const Index rows = cloud.rows();
  const Index count =
      std::clamp(static_cast<Index>(kUnusualSize * usual.size), kFewScans, most_scans);
  const auto window = static_cast<Index>(kSamplesInWindow / usual.samples_per_row);

  // Replicates are close in any direction, and the widest one leaves the fewest rows between them.
  const Axes widest = principal_axes(subset(cloud, thin(cloud.weights, kSampleRows)), 1);
  const std::vector<Index> order = ranked(scores(cloud, widest.directions.data()));
  const Table sorted = gather(cloud.points.matrix(), order);
  std::vector<Index> place_of_row(rows);
  for (Index place = 0; place < rows; ++place) place_of_row[order[place]] = place;

  constexpr Index kNone = -1;
  std::vector<Index> group_of_row(rows, kNone);
  Index groups = 0;
  for (Index i = 0; i < rows; ++i) {
    if (group_of_row[i] != kNone) continue;
    group_of_row[i] = groups;
    const std::vector<Neighbor> nearest =
        nearest_rows(sorted, sorted, place_of_row[i], count, window);
    const Index others = before_gap(nearest);
    const double reach = others > 0 ? nearest[others - 1].distance : kSpareReach * usual.reach;
    for (const Neighbor& other : nearest) {
      Index& group = group_of_row[order[other.row]];
      if (other.distance <= reach && group == kNone) group = groups;
    }
    ++groups;
  }
  return group_of_row;
}

bool line_up(const Table& means) {
  const std::vector<Index> path = short_tour(means, false);
  double cosines = 0;
  for (Index k = 2; k < means.rows(); ++k) {
    const RowArray in = means.row(path[k - 1]) - means.row(path[k - 2]);
    const RowArray out = means.row(path[k]) - means.row(path[k - 1]);
    cosines += in.matrix().normalized().dot(out.matrix().normalized());
  }
  return cosines > kGentleTurns * static_cast<double>(means.rows() - 2);
}

}  // namespace

Replicates::Replicates(const Cloud& cloud) {
  const Index most_scans = std::clamp(cloud.rows() / kManySamples, kFewScans, kMostScans);
  const std::optional<UsualGroup> usual = usual_group(cloud, most_scans);
  if (!usual) return;
  sample_of_row_ = find_groups(cloud, *usual, most_scans);
  samples_ = 1 + *std::max_element(sample_of_row_.begin(), sample_of_row_.end());
  const bool may_be_clusters = usual->size > kFewScans && samples_ <= kMostToured;
  if (may_be_clusters && line_up(averaged(cloud).points)) samples_ = 0;
}

Cloud Replicates::averaged(const Cloud& cloud) const {
  Table means(samples_, cloud.cols());
  Vector weights = average_groups(cloud, sample_of_row_, means);
  return {std::move(means), std::move(weights)};
}

}  // namespace localdr::curves
