#include "curves/geometry/centers.hpp"

#include <algorithm>

#include "support/job.hpp"

namespace localdr::curves {
namespace {

// The centers only start a curve, so they need not settle.
constexpr int kLloydRounds = 3;
// A split moves two centers this share of the way to a point and away, which only sets the cut.
constexpr double kNudge = 0.01;

}  // namespace

Centers::Centers(const Cloud& cloud)
    : cloud_(cloud),
      centers_(1, cloud.cols()),
      owners_(cloud.rows(), 0),
      masses_(Vector::Ones(1)) {}

void Centers::grow(Index count) {
  for (Index before = 0; before < centers_.rows() && centers_.rows() < count;) {
    before = centers_.rows();
    split(std::min(count - before, (before + 1) / 2));
    for (int round = 0; round < kLloydRounds; ++round) {
      assign();
      masses_ = average_groups(cloud_, owners_, centers_);
    }
  }
}

std::vector<Index> Centers::heavier_than(double share) const {
  const Vector all = shares();
  std::vector<Index> kept;
  for (Index k = 0; k < all.size(); ++k) {
    if (all[k] > share) kept.push_back(k);
  }
  return kept;
}

// A cluster is cut through its center, across the direction of its farthest point.
void Centers::split(Index most) {
  const Index count = centers_.rows();
  Vector errors = Vector::Zero(count);
  std::vector<double> reaches(count, 0.0);
  std::vector<Index> farthest(count, 0);
  for (Index i = 0; i < cloud_.rows(); ++i) {
    const Index k = owners_[i];
    const double square = squared_distance(cloud_.points, i, centers_, k);
    errors[k] += cloud_.weights[i] * square;
    if (square > reaches[k]) {
      reaches[k] = square;
      farthest[k] = i;
    }
  }
  const std::vector<Index> order = ranked(-errors);
  for (Index rank = 0; rank < most && errors[order[rank]] > 0; ++rank) {
    const Index k = order[rank];
    centers_.resize(count + rank + 1, cloud_.cols());
    const RowArray nudge = kNudge * (cloud_.points.row(farthest[k]) - centers_.row(k));
    centers_.row(count + rank) = centers_.row(k) + nudge;
    centers_.row(k) -= nudge;
  }
}

void Centers::assign() {
  checkpoint();
  const Index count = centers_.rows();
  RowArray half_squares(count);
  for (Index k = 0; k < count; ++k) half_squares[k] = centers_.row(k).square().sum() / 2;
  const Table columns(centers_.matrix().transpose());
  Table costs(1, count);
  for (Index i = 0; i < cloud_.rows(); ++i) {
    combine_rows(cloud_.points.data(i), columns, cloud_.cols(), costs.data());
    costs.row() = half_squares - costs.row();
    const double least = costs.row().minCoeff();
    if (costs(0, owners_[i]) == least) continue;
    owners_[i] = std::find(costs.data(), costs.data() + count, least) - costs.data();
  }
}

}  // namespace localdr::curves
