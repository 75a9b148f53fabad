#include "curves/rows/strays.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "curves/rows/axes.hpp"
#include "support/job.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// Fewer rows cannot tell a stray from the shape of the data.
constexpr Index kFewestRowsForStrays = 20;
// The scale of the data is measured on a sample of this size.
constexpr Index kScaleRows = 300;
// This share of the rows is taken to be sound when that scale is measured.
constexpr double kSoundShare = 0.9;
// A group with more than this share of the weight is part of the data, wherever it lies.
constexpr double kGroupShare = 0.02;
// A row's spacing is the radius of such a group around it. A gap is wide if it exceeds both this
// many usual spacings and this share of the radius of the data.
constexpr double kUsualSpacings = 4;
constexpr double kShareOfRadius = 0.25;
// If the last rows of a tail span a factor f in their distance from the center, the next may lie
// f to this power further out, in any direction, since a tail can bend. With ten rows, a Pareto
// tail breaks off so once in 50 samples.
constexpr double kTailPower = 2.5;
constexpr Index kTailRows = 10;
// The rows are covered with balls half a gap in radius. Two balls are linked if their centers are
// within this many radii: a gap, and a margin because the nearest rows need not be the centers.
constexpr double kLinkRadii = 3;
// Linking balls is quadratic in their number. Data that needs more gets larger ones.
constexpr Index kMostBalls = 1000;

// The rows that a group needs besides its first.
Index companions(Index rows) {
  return std::max<Index>(2, static_cast<Index>(kGroupShare * static_cast<double>(rows)));
}

// The rows as offsets from their median, in units of order 1. Neither can be spoiled by a stray.
// A block that is nearly constant gives none, since its rare values are all that there is to fit.
std::optional<Table> robust_offsets(Table points, const std::vector<Index>& sample) {
  RowArray center(points.cols());
  OrderStatistics order;
  for (Index j = 0; j < points.cols(); ++j) {
    const Vector column = points.matrix()(sample, j);
    center[j] = order.median(column.data(), column.size());
  }
  std::vector<double> sizes;
  sizes.reserve(sample.size());
  for (const Index i : sample) sizes.push_back((points.row(i) - center).abs().maxCoeff());
  const double unit = quantile(sizes, kSoundShare);
  if (unit == 0) return std::nullopt;
  for (Index i = 0; i < points.rows(); ++i) {
    points.row(i) =
        ((points.row(i) - center) / unit).max(-kLargestCoordinate).min(kLargestCoordinate);
  }
  return points;
}

double wide_gap(const Table& sample) {
  const Index count = sample.rows();
  std::vector<double> spacings;
  for (const Neighborhood& nearest : nearest_rows(sample, sample, 1 + companions(count)))
    spacings.push_back(as_vector(nearest.distances).maxCoeff());
  const std::vector<double> radii = as_list(sample.matrix().rowwise().norm());
  return std::max(kShareOfRadius * quantile(radii, 1 - kGroupShare),
                  kUsualSpacings * quantile(spacings, kSoundShare));
}

// Balls of one radius that hold all rows, each about one of the rows.
struct Cover {
  double radius;
  std::vector<Index> centers;
  std::vector<Index> ball_of_row;

  Cover(const Table& points, double least_radius)
      : radius(least_radius), ball_of_row(points.rows()) {
    while (!try_radius(points)) radius *= 2;
  }

  Index balls() const { return size_of(centers); }

  bool try_radius(const Table& points) {
    centers.clear();
    for (Index i = 0; i < points.rows() && balls() <= kMostBalls; ++i) {
      if (i % kMostBalls == 0) checkpoint();
      // The rows come in order across the data, so the latest balls are the likeliest.
      Index ball = balls() - 1;
      while (ball >= 0 && squared_distance(points, i, points, centers[ball]) > radius * radius)
        --ball;
      ball_of_row[i] = ball >= 0 ? ball : balls();
      if (ball < 0) centers.push_back(i);
    }
    return balls() <= kMostBalls;
  }
};

// How far beyond each ball a tail that thins out could have its next row.
Vector tail_steps(const Table& points, const Cover& cover) {
  const Vector radii = points.matrix().rowwise().norm();
  // Only the outermost quarter of the rows can be a tail.
  const Index outer = std::min(points.rows() / 4, kMostBalls);
  const Index tail = std::min(kTailRows, outer);
  std::vector<Index> rows = first_numbers(points.rows());
  std::partial_sort(rows.begin(), rows.begin() + outer + tail, rows.end(), [&](Index a, Index b) {
    return std::pair(radii[a], a) > std::pair(radii[b], b);
  });
  Vector steps = Vector::Zero(cover.balls());
  for (Index k = 0; k < outer && radii[rows[k + tail]] > 0; ++k) {
    const double factor = radii[rows[k]] / radii[rows[k + tail]];
    double& step = steps[cover.ball_of_row[rows[k]]];
    step = std::max(step, radii[rows[k]] * (std::pow(factor, kTailPower) - 1));
  }
  return steps;
}

// Clears `is_kept` for the rows that no chain of short steps joins to a large group.
void mark_isolated(const Table& points, const Vector& weights, double gap,
                   std::vector<bool>& is_kept) {
  const Cover cover(points, gap / 2);
  const Index balls = cover.balls();
  Vector counts = Vector::Zero(balls);
  Vector masses = Vector::Zero(balls);
  for (Index i = 0; i < points.rows(); ++i) {
    counts[cover.ball_of_row[i]] += 1;
    masses[cover.ball_of_row[i]] += weights[i];
  }
  const auto apart = [&](Index a, Index b) {
    return distance_between(points, cover.centers[a], points, cover.centers[b]);
  };
  const double link = kLinkRadii * cover.radius;
  const Index sample = std::min(points.rows(), kScaleRows);
  const double large =
      masses.sum() * (static_cast<double>(companions(sample)) + 0.5) / static_cast<double>(sample);

  // The more rows a group has, the less likely it is a mistake, and the wider the gap it may cross.
  Vector reaches(balls);
  std::vector<Index> joined;
  std::vector<bool> is_joined(balls, false);
  for (Index a = 0; a < balls; ++a) {
    checkpoint();
    double count = 0;
    double mass = 0;
    for (Index b = 0; b < balls; ++b) {
      if (apart(a, b) > link) continue;
      count += counts[b];
      mass += masses[b];
    }
    reaches[a] = link * std::cbrt(count);
    is_joined[a] = mass >= large;
    if (is_joined[a]) joined.push_back(a);
  }
  if (joined.empty()) return;
  const Vector steps = tail_steps(points, cover);
  for (std::size_t next = 0; next < joined.size(); ++next) {
    const Index a = joined[next];
    for (Index b = 0; b < balls; ++b) {
      if (is_joined[b] || apart(a, b) > std::max(reaches[b], steps[a])) continue;
      is_joined[b] = true;
      joined.push_back(b);
    }
  }
  for (Index i = 0; i < points.rows(); ++i) {
    if (!is_joined[cover.ball_of_row[i]]) is_kept[i] = false;
  }
}

// Whether the rows of all blocks, side by side, lie on one line.
bool are_collinear(std::initializer_list<const MatrixView*> blocks, const Selection& selection) {
  std::optional<Cloud> all;
  for (const MatrixView* block : blocks) {
    Cloud cloud = Frame().fit(*block, selection, {});
    all = all ? joined(*all, cloud) : std::move(cloud);
  }
  return all && is_straight(*all);
}

}  // namespace

Selection without_strays(std::initializer_list<const MatrixView*> blocks, Selection selection) {
  const std::vector<Index> sample = thin(selection.weights, kScaleRows).rows;
  if (size_of(sample) < kFewestRowsForStrays) return selection;

  std::vector<bool> is_kept(selection.rows.size(), true);
  for (const MatrixView* block : blocks) {
    if (const auto points = robust_offsets(gather(*block, selection.rows), sample)) {
      mark_isolated(*points, selection.weights, wide_gap(gather(points->matrix(), sample)),
                    is_kept);
    }
  }
  std::vector<Index> places;
  for (Index k = 0; k < selection.weights.size(); ++k) {
    if (is_kept[k]) places.push_back(k);
  }
  if (places.size() == selection.rows.size()) return selection;
  Selection kept = selection.at(places);

  // A row on the others' exact line is no mistake. They are tested by themselves first, because
  // from a very distant row any cloud looks like a point.
  const bool is_line = are_collinear(blocks, kept.at(thin(kept.weights, kScaleRows).rows)) &&
                       are_collinear(blocks, selection);
  return is_line ? std::move(selection) : std::move(kept);
}

Strays Strays::among(const DistinctRows& distinct, const Selection& kept) {
  Strays strays{{}, size_of(distinct.originals)};
  std::vector<bool> is_kept(strays.n_samples, false);
  for (const Index row : kept.rows) is_kept[row] = true;
  for (Index row = 0; row < strays.n_samples; ++row) {
    const Index original = distinct.originals[row];
    if (original != DistinctRows::kNone && !is_kept[original]) strays.rows.push_back(row);
  }
  return strays;
}

double far_distance_of(const Cloud& kept, const Vector& kept_squares, const Vector& stray_squares) {
  // New rows lie farther out than those that the shape was fitted to, even if those have no noise.
  constexpr double kTimesFarthest = 2;
  const double farthest = std::sqrt(covered_range(kept_squares, kept.weights).high);
  double far = kTimesFarthest * farthest + kShareOfRadius * std::sqrt(kept.variance);
  for (const double square : stray_squares) {
    if (std::sqrt(square) > farthest) far = std::min(far, (farthest + std::sqrt(square)) / 2);
  }
  return far;
}

Record Strays::record() const { return Record().set("rows", rows).set("n_samples", n_samples); }

Strays Strays::from(const Record& record) {
  const Index n_samples = record.integer("n_samples", 0);
  return {record.integers("rows", Record::kAny, 0, n_samples - 1), n_samples};
}

}  // namespace localdr::curves
