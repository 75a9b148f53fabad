#include "curves/rows/replicates.hpp"

#include <algorithm>
#include <utility>

#include "curves/geometry/polyline.hpp"
#include "curves/geometry/tour.hpp"
#include "screening/replicates.hpp"

namespace localdr::curves {
namespace {

// A tight group of more than kFewScans rows, and up to kMostScans, may be a cluster, which a curve
// should pass through. It is one if the rows could not fill kManySamples such groups, or if the
// groups line up.
constexpr Index kMostScans = 128;
constexpr Index kManySamples = 15;
// Groups line up if the mean cosine of the turns along a path through them is above this. Noise of
// their own would make it zigzag. More groups than kMostToured show the curve by their means alone.
constexpr double kGentleTurns = 0.65;
constexpr Index kMostToured = 200;
constexpr Index kProbes = 48;
// The rows come in order across the data, so replicates show within a stretch of this many.
constexpr Index kScreenedRows = 4000;

ReplicateFinder survey(const Cloud& cloud, Index count, Index most_scans, Job& job) {
  const Index first = (cloud.rows() - count) / 2;
  const MatrixView rows = cloud.points.matrix().middleRows(first, count);
  return {job,
          rows,
          Scaling(rows, Vector::Ones(count), false),
          thin(cloud.weights.segment(first, count), kProbes).rows,
          std::min(most_scans, count - 1),
          most_scans};
}

bool line_up(const Table& means) {
  const Vector turns = connect(means, short_tour(means, false), false).turns();
  const Index inner = turns.size() - 2;
  return turns.segment(1, inner).array().cos().sum() > kGentleTurns * static_cast<double>(inner);
}

}  // namespace

Replicates::Replicates(const Cloud& cloud, Job& job) {
  const Index rows = cloud.rows();
  if (rows <= 2) return;
  const Index most_scans = std::clamp(rows / kManySamples, kFewScans, kMostScans);
  if (rows > kScreenedRows && survey(cloud, kScreenedRows, most_scans, job).usual_scans() == 0)
    return;
  const ReplicateFinder finder = survey(cloud, rows, most_scans, job);
  if (finder.usual_scans() == 0) return;

  RowGroups groups(rows);
  finder.join(
      job, first_numbers(rows),
      [&](Index /*row*/, const Neighborhood& nearest) { return finder.twins(nearest); }, groups);
  sample_of_row_.resize(rows);
  for (Index i = 0; i < rows; ++i)
    sample_of_row_[i] = groups.first(i) == i ? samples_++ : sample_of_row_[groups.first(i)];
  const bool may_be_clusters = finder.usual_scans() > kFewScans && samples_ <= kMostToured;
  if (may_be_clusters && line_up(averaged(cloud).points)) samples_ = 0;
}

Cloud Replicates::averaged(const Cloud& cloud) const {
  Table means(samples_, cloud.cols());
  Vector weights = average_groups(cloud, sample_of_row_, means);
  return {std::move(means), std::move(weights)};
}

std::optional<Cloud> sample_means(const Cloud& cloud, Job& job) {
  const Replicates replicates(cloud, job);
  if (replicates.samples() < kFewestSamples) return std::nullopt;
  return replicates.averaged(cloud);
}

}  // namespace localdr::curves
