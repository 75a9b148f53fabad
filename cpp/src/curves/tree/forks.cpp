#include "curves/tree/forks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/centers.hpp"
#include "curves/rows/axes.hpp"
#include "curves/tree/pruning.hpp"
#include "curves/tree/tree_fit.hpp"
#include "linalg/principal_axes.hpp"

namespace localdr::curves {
namespace {

// Trees are grown through this many centers, then twice as many, and so on. That ends when a center
// would have too few rows, or when two trees in a row were no better.
constexpr Index kFewestTreeCenters = 8;
constexpr Index kRowsPerCenter = 2;
constexpr int kMostMisses = 2;
// A branch then follows its centers' course, but not each one's noise.
constexpr double kDfPerLink = 0.5;
// Centers that tile a thick band give many twigs, and a snake when those are gone. So each branch
// that had to go adds this to the loss.
constexpr double kCostOfPruning = 0.1;
// The best tree is nearly fitted, and its forks settle within a few rounds.
constexpr int kFinalRounds = 4;
// Losses this close are a tie, which goes to the curve.
constexpr double kLeadOverCurve = 0.1;

// The rows come in order across the data, so every other one is a fair half.
Sample every_other_row(const Sample& sample, Index first) {
  std::vector<Index> rows;
  for (Index i = first; i < sample.points.rows(); i += 2) rows.push_back(i);
  return {sample.points, all_rows(sample.weights).at(rows)};
}

// The logarithm of the volume of the band about a tree, plus a cost for turning. A snake that fills
// a thick cloud comes nearer to the rows, but its band is no smaller, and it turns more.
double tree_loss(const Tree& tree, const Sample& sample) {
  // These shares of the variance are added to the band's widest direction, where less is the
  // corners of the polylines, and to the others, where a snake on a thin, curved sheet would gain
  // in each.
  constexpr double kLeastInWidest = 1e-5;
  constexpr double kLeastInOthers = 1e-2;
  const Places places = tree.place(sample.points);
  Table residuals(sample.points.rows(), sample.points.cols());
  for (Index i = 0; i < residuals.rows(); ++i) {
    tree.branches[places.branches[i]].line.point_at(places.arcs[i], residuals.row(i));
    residuals.row(i) = std::sqrt(sample.weights[i]) * (sample.points.row(i) - residuals.row(i));
  }
  const double variance = Cloud(sample.points, sample.weights).variance;
  Vector across = Vector::Constant(residuals.cols() - 1, kLeastInOthers * variance);
  across[0] = kLeastInWidest * variance;
  const Vector measured = principal_axes(residuals, across.size()).variances;
  across.head(measured.size()) += measured;

  double turning = kTurn / 2;
  for (const Branch& branch : tree.branches) turning += branch.line.turns().sum();
  return std::log(tree.length()) + (across.array().log().sum() + std::log(turning)) / 2;
}

// Whether no branch turns back, and each end is at least half as far from the other branches as its
// own is long.
bool spreads_out(const Tree& tree) {
  for (const Branch& branch : tree.branches) {
    if (branch.line.turns().sum() > kTurn / 2) return false;
    for (const Index node : {branch.from, branch.to}) {
      if (!tree.is_end(node)) continue;
      const Table end(branch.leaving(node).line.front().matrix());
      if (std::sqrt(tree.place(end).margins[0]) < branch.line.length() / 2) return false;
    }
  }
  return true;
}

Index count_ends(const Tree& tree) {
  return std::count_if(tree.branches.begin(), tree.branches.end(), [&](const Branch& branch) {
    return tree.is_end(branch.from) || tree.is_end(branch.to);
  });
}

}  // namespace

// Branches that each take a direction of their own have about equal variances, as noise has. So a
// tree with an end for each axis may have further branches in the directions that were left out.
std::optional<Forks> Forks::find(const Cloud& cloud, const Table& axes, Job& job) {
  std::optional<Forks> forks = find_along(cloud, axes, job);
  if (!forks || count_ends(forks->tree_) < axes.rows() || cloud.cols() > kMostSignalAxes)
    return forks;
  const Table all_axes = principal_axes(thinned(cloud), cloud.cols()).directions;
  if (all_axes.rows() <= axes.rows()) return forks;
  std::optional<Forks> wider = find_along(cloud, all_axes, job);
  if (wider && count_ends(wider->tree_) > count_ends(forks->tree_)) return wider;
  return forks;
}

std::optional<Forks> Forks::find_along(const Cloud& cloud, const Table& axes, Job& job) {
  const Selection rows = thin(cloud.weights, kSampleRows);
  if (size_of(rows.rows) < 2 * kRowsPerCenter * kFewestTreeCenters || axes.rows() < 2)
    return std::nullopt;
  Forks forks;
  forks.axes_ = axes;
  forks.sample_ = Sample(cloud.points, rows);
  multiply_by_transpose(Table(forks.sample_.points), forks.axes_, forks.sample_.points);
  const Sample training = every_other_row(forks.sample_, 0);
  const Sample held_out = every_other_row(forks.sample_, 1);

  const Cloud centered(training.points, training.weights);
  Centers centers(centered);
  double least = HUGE_VAL;
  int misses = 0;
  bool next_forks = false;
  for (Index count = kFewestTreeCenters;
       count * kRowsPerCenter <= centered.rows() && misses < kMostMisses; count *= 2) {
    centers.grow(count);
    Table points = gather(centers.points().matrix(), centers.heavier_than(0));
    if (points.rows() < 2) break;
    points.matrix().rowwise() += centered.offset.matrix().row(0);
    Tree tree = Tree::spanning(points, kDfPerLink);
    const Index grown = tree.size();
    do {
      smooth_branches(tree, training.points, training.weights, BranchDf::kKeep, job);
    } while (tree.size() > 1 && prune(tree, held_out));

    const double loss =
        tree_loss(tree, held_out) + kCostOfPruning * static_cast<double>(grown - tree.size());
    if (loss < least) {
      least = loss;
      forks.tree_ = std::move(tree);
      misses = 0;
      next_forks = false;
    } else if (++misses == 1) {
      next_forks = tree.size() > 1;
    }
  }
  if (forks.tree_.size() <= 1) return std::nullopt;

  for (int round = 0; round < kFinalRounds; ++round)
    smooth_branches(forks.tree_, forks.sample_.points, forks.sample_.weights, BranchDf::kChoose,
                    job);
  forks.are_plain_ = next_forks && spreads_out(forks.tree_);
  return forks;
}

bool Forks::beat(const Polyline& curve) const {
  Table vertices;
  multiply_by_transpose(curve.vertices(), axes_, vertices);
  const Tree path{{{Polyline(vertices), 0, 1}}};
  return tree_loss(tree_, sample_) + kLeadOverCurve < tree_loss(path, sample_);
}

}  // namespace localdr::curves
