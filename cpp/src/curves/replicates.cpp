#include "curves/replicates.hpp"

#include <algorithm>
#include <utility>

namespace localdr::curves {
namespace {

// A larger group is a cluster, which a curve should pass through.
constexpr Index kMostReplicates = 10;
// The nearest row outside a group is at least this many times as far as the farthest within it.
constexpr double kSeparation = 2.5;
// Chance puts up to half of the rows of a thin curve in such groups, so more must be.
constexpr double kLeastReplicatedShare = 2.0 / 3;
// That share is estimated from this many rows.
constexpr Index kProbes = 48;

// The other rows of this row's group.
std::vector<Neighbor> replicates_of(const Cloud& cloud, Index row) {
  std::vector<Neighbor> group = nearest_rows(cloud.points, cloud.points, row, kMostReplicates);
  while (!group.empty()) {
    const double outside = group.back().distance;
    group.pop_back();
    if (!group.empty() && outside > kSeparation * group.back().distance) break;
  }
  return group;
}

}  // namespace

Replicates::Replicates(const Cloud& cloud) {
  // The search is quadratic. In more rows than this, the sample that sets the df has few
  // replicates.
  if (cloud.rows() > kSampleRows) return;
  const std::vector<Index> probes = thin(cloud.weights, kProbes).rows;
  const auto replicated = std::count_if(
      probes.begin(), probes.end(), [&](Index row) { return !replicates_of(cloud, row).empty(); });
  if (static_cast<double>(replicated) <
      kLeastReplicatedShare * static_cast<double>(probes.size())) {
    return;
  }

  constexpr Index kNone = -1;
  sample_of_row_.assign(cloud.rows(), kNone);
  for (Index i = 0; i < cloud.rows(); ++i) {
    if (sample_of_row_[i] != kNone) continue;
    sample_of_row_[i] = samples_;
    for (const Neighbor& other : replicates_of(cloud, i)) {
      if (sample_of_row_[other.row] == kNone) sample_of_row_[other.row] = samples_;
    }
    ++samples_;
  }
}

Cloud Replicates::averaged(const Cloud& cloud) const {
  Table means(samples_, cloud.cols());
  Vector weights = average_groups(cloud, sample_of_row_, means);
  return {std::move(means), std::move(weights)};
}

}  // namespace localdr::curves
