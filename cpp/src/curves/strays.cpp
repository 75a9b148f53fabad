#include "curves/strays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "curves/axes.hpp"
#include "curves/frame.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// Fewer rows cannot tell a stray from the shape of the data.
constexpr Index kFewestRowsForStrays = 20;
// Rows are compared with a sample of this size, which keeps the cost linear.
constexpr Index kLandmarks = 500;
// A group with more than this share of the rows is part of the data, wherever it lies.
constexpr double kGroupShare = 0.02;
// A row's spacing is the radius of such a group around it. This share of the rows is trusted to
// show the usual spacing.
constexpr double kTrustedShare = 0.9;
// No gap is wide unless it exceeds both this many usual spacings and this share of the radius.
constexpr double kUsualSpacings = 4;
constexpr double kShareOfRadius = 0.25;
// Where the rows thin out, a gap may also be this many times the span of the rows before it. With
// ten of those, an exponential tail passes 24 times in 25. Small data can spare only a share.
constexpr double kThinning = 2;
constexpr Index kRowsBeforeGap = 10;
constexpr Index kRowsPerRowBeforeGap = 4;
// Balls are tried in steps of this many landmarks.
constexpr Index kInterleave = 32;

// The rows that a group needs besides its first.
Index companions(Index landmarks) {
  return std::max<Index>(2, static_cast<Index>(kGroupShare * static_cast<double>(landmarks)));
}

// Where a block has data: balls around those landmarks that are in a group, or that a chain of
// such balls reaches.
class Territory {
 public:
  Territory(const MatrixView& block, const std::vector<Index>& landmarks)
      : points_(gather(block, landmarks)), center_(block.cols()), query_(1, block.cols()) {
    OrderStatistics order;
    for (Index j = 0; j < points_.cols(); ++j) {
      const Vector column = points_.matrix().col(j);
      center_[j] = order.median(column.data(), column.size());
    }
    std::vector<double> radii(points_.rows());
    for (Index a = 0; a < points_.rows(); ++a) {
      radii[a] = (points_.row(a) - center_).abs().maxCoeff();
    }
    unit_ = quantile(radii, kTrustedShare);
    if (unit_ == 0) return;
    for (Index a = 0; a < points_.rows(); ++a) {
      rescale(points_.row(a));
      radii[a] = std::sqrt(points_.row(a).square().sum());
    }
    settle(kShareOfRadius * quantile(radii, 1 - kGroupShare));
  }

  bool contains(const MatrixView& block, Index row) {
    // In a block that is nearly constant, the rare values are all there is to fit.
    if (unit_ == 0) return true;
    query_.row() = block.row(row);
    rescale(query_.row());
    return std::any_of(balls_.begin(), balls_.end(), [&](const Ball& ball) {
      return squared_distance(query_, 0, points_, ball.landmark) <= ball.radius * ball.radius;
    });
  }

 private:
  struct Ball {
    Index landmark;
    double radius;
  };

  void rescale(Row point) const {
    point = ((point - center_) / unit_).max(-kLargestCoordinate).min(kLargestCoordinate);
  }

  void settle(double narrowest_gap) {
    const Index count = points_.rows();
    Table distances(count, count);
    for (Index a = 0; a < count; ++a) {
      checkpoint();
      for (Index b = 0; b < a; ++b) {
        distances(a, b) = distances(b, a) = std::sqrt(squared_distance(points_, a, points_, b));
      }
    }
    OrderStatistics order;
    std::vector<double> spacings(count);
    for (Index a = 0; a < count; ++a) {
      spacings[a] = order.smallest(distances.data(a), count, companions(count));
    }
    const double gap = std::max(narrowest_gap, kUsualSpacings * quantile(spacings, kTrustedShare));

    const Index before = std::min(kRowsBeforeGap, count / kRowsPerRowBeforeGap);
    std::vector<bool> is_settled(count, false);
    const auto add = [&](Index a) {
      is_settled[a] = true;
      const double span = order.smallest(distances.data(a), count, before);
      balls_.push_back({a, std::max(gap, kThinning * span)});
    };
    for (Index a = 0; a < count; ++a) {
      if (spacings[a] <= gap) add(a);
    }
    for (std::size_t next = 0; next < balls_.size();) {
      const Ball ball = balls_[next++];
      for (Index b = 0; b < count; ++b) {
        if (!is_settled[b] && distances(ball.landmark, b) <= ball.radius) add(b);
      }
    }
    // Landmarks come in order across the data. Interleaved, the first few balls hold most rows.
    std::stable_sort(balls_.begin(), balls_.end(), [](const Ball& a, const Ball& b) {
      return a.landmark % kInterleave < b.landmark % kInterleave;
    });
  }

  Table points_;
  RowArray center_;
  double unit_ = 0;
  std::vector<Ball> balls_;
  Table query_;
};

// Whether the rows of all blocks, side by side, lie on one line.
bool are_collinear(std::initializer_list<const MatrixView*> blocks, const Selection& selection) {
  std::optional<Cloud> all;
  for (const MatrixView* block : blocks) {
    Cloud cloud = Frame().fit(*block, selection, {});
    all = all ? joined(*all, cloud) : std::move(cloud);
  }
  return all && is_straight(*all);
}

// At most `kLandmarks` of the selected rows.
Selection landmarks_of(const Selection& selection) {
  Selection landmarks = thin(selection.weights, kLandmarks);
  for (Index& row : landmarks.rows) row = selection.rows[row];
  return landmarks;
}

}  // namespace

Selection without_strays(std::initializer_list<const MatrixView*> blocks, Selection selection) {
  const Selection landmarks = landmarks_of(selection);
  const Index count = landmarks.weights.size();
  if (count < kFewestRowsForStrays) return selection;

  // In the order of memory, which is several times faster than that of the selection.
  std::vector<bool> is_inside((*blocks.begin())->rows(), false);
  for (const Index row : selection.rows) is_inside[row] = true;
  for (const MatrixView* block : blocks) {
    Territory territory(*block, landmarks.rows);
    for (Index row = 0; row < block->rows(); ++row) {
      if (row % kLandmarks == 0) checkpoint();
      if (is_inside[row]) is_inside[row] = territory.contains(*block, row);
    }
  }

  const Vector& weights = selection.weights;
  const double group_weight = std::accumulate(weights.begin(), weights.end(), 0.0) *
                              static_cast<double>(companions(count)) / static_cast<double>(count);
  Selection kept{{}, Vector(weights.size())};
  kept.rows.reserve(selection.rows.size());
  for (Index k = 0; k < weights.size(); ++k) {
    if (!is_inside[selection.rows[k]] && weights[k] <= group_weight) continue;
    kept.weights[static_cast<Index>(kept.rows.size())] = weights[k];
    kept.rows.push_back(selection.rows[k]);
  }
  if (kept.rows.size() == selection.rows.size()) return selection;
  kept.weights.conservativeResize(static_cast<Index>(kept.rows.size()));

  // A row on the others' exact line is no mistake. They are tested by themselves first, because
  // from a very distant row any cloud looks like a point.
  const bool is_line =
      are_collinear(blocks, landmarks_of(kept)) && are_collinear(blocks, selection);
  return is_line ? std::move(selection) : std::move(kept);
}

Selection without_strays(const Cloud& x, const Cloud& y, const Selection& selection) {
  Selection places{std::vector<Index>(selection.rows.size()), selection.weights};
  std::iota(places.rows.begin(), places.rows.end(), 0);
  const MatrixView x_points = x.points.matrix();
  const MatrixView y_points = y.points.matrix();
  Selection kept = without_strays({&x_points, &y_points}, std::move(places));
  for (Index& row : kept.rows) row = selection.rows[row];
  return kept;
}

}  // namespace localdr::curves
