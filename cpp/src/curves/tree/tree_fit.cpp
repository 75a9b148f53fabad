#include "curves/tree/tree_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/ribbon.hpp"
#include "curves/geometry/smoother.hpp"

namespace localdr::curves {
namespace {

// With these, a branch turns by a few degrees at a vertex.
constexpr double kSegmentsPerDf = 6;

// Cuts or continues each end of the tree so that it just covers its rows, whose arc lengths follow.
void cover_rows(Tree& tree, Places& places, const Vector& weights) {
  for (Index b = 0; b < tree.size(); ++b) {
    Branch& branch = tree.branches[b];
    const Selection rows = places.on(b, weights);
    if (size_of(rows.rows) <= kMostInterpolatedRows) continue;
    const Range covered = covered_range(places.arcs(rows.rows), rows.weights);
    const Range range{tree.is_end(branch.from) ? covered.low : 0,
                      tree.is_end(branch.to) ? covered.high : branch.line.length()};
    if (range.span() <= 0) continue;
    branch.line = branch.line.between(range.low, range.high);
    places.arcs(rows.rows).array() -= range.low;
  }
}

void lift_branches(Tree& tree, const Table& axes, const Cloud& cloud, const Places& places,
                   Job& job) {
  for (Index b = 0; b < tree.size(); ++b) {
    Branch& branch = tree.branches[b];
    const Selection rows = places.on(b, cloud.weights);
    if (axes.rows() < cloud.cols() && !rows.rows.empty()) {
      const Smoothness smoothness{std::nullopt, cost_of_df(size_of(rows.rows)),
                                  std::max(branch.df, kStraightDf)};
      branch.line = lifted(branch.line, axes,
                           flattened(gather(cloud.points.matrix(), rows.rows), rows.weights, axes),
                           places.arcs(rows.rows), smoothness, job);
    } else {
      Table vertices;
      multiply(branch.line.vertices(), axes, vertices);
      branch.line = Polyline(vertices);
    }
  }
  tree.close_forks();
}

}  // namespace

void smooth_branches(Tree& tree, const Table& points, const Vector& weights, BranchDf df,
                     Job& job) {
  const Places places = tree.place(points, job);
  for (Index b = 0; b < tree.size(); ++b) {
    Branch& branch = tree.branches[b];
    const Selection rows = places.on(b, weights);
    if (size_of(rows.rows) <= kMostInterpolatedRows) continue;
    const Cloud own(gather(points.matrix(), rows.rows), rows.weights);
    const Vector arcs = places.arcs(rows.rows);

    Smoothness smoothness = Smoothness::fixed(std::max(branch.df, kStraightDf));
    if (df == BranchDf::kChoose) {
      smoothness = {std::nullopt, cost_of_df(own.rows())};
      const Polyline centered = branch.line.shifted(Table(-own.offset.matrix()));
      smoothness.least_penalty = ribbon_about(centered, arcs, own).stable_penalty;
    }
    Smooth fitted = smooth(own, arcs, smoothness, job, branch.df);
    if (df == BranchDf::kChoose) branch.df = fitted.df;

    // A branch reaches its forks even where no rows do.
    cut_tails(fitted, arcs);
    Range range = fitted.spline.domain;
    if (!tree.is_end(branch.from)) range.low = 0;
    if (!tree.is_end(branch.to)) range.high = branch.line.length();
    if (range.span() <= 0) continue;
    const Index segments = std::lround(kSegmentsPerDf * fitted.df);
    const Vector stops = Vector::LinSpaced(segments + 1, range.low, range.high);
    branch.line = Polyline(fitted.spline.at(stops)).shifted(own.offset);
  }
  tree.close_forks();
}

Tree fit_tree(Tree tree, const Table& axes, const Cloud& cloud, Job& job) {
  const Cloud along = coordinates(cloud, axes);
  if (along.rows() > kSampleRows) {
    for (Branch& branch : tree.branches) branch.df = grown_df(branch.df, kSampleRows, along.rows());
    smooth_branches(tree, along.points, along.weights, BranchDf::kKeep, job);
  }
  Places places = tree.place(along.points, job);
  cover_rows(tree, places, cloud.weights);
  lift_branches(tree, axes, cloud, places, job);
  return tree;
}

}  // namespace localdr::curves
