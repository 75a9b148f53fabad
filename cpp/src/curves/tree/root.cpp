#include "curves/tree/root.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/tree/pruning.hpp"
#include "support/order_statistics.hpp"

namespace localdr::curves {
namespace {

// Breadth first, and of siblings the longer first.
Tree growing_from(const Tree& tree, Index root) {
  Tree grown;
  std::vector<Index> nodes = {root};  // the old number of each new node
  for (Index from = 0; from < size_of(nodes); ++from) {
    std::vector<Index> next = tree.at(nodes[from]);
    std::stable_sort(next.begin(), next.end(), [&](Index a, Index b) {
      return tree.branches[a].line.length() > tree.branches[b].line.length();
    });
    for (const Index b : next) {
      const Branch branch = tree.branches[b].leaving(nodes[from]);
      if (std::find(nodes.begin(), nodes.end(), branch.to) != nodes.end()) continue;
      grown.branches.push_back({branch.line, from, size_of(nodes), branch.df});
      nodes.push_back(branch.to);
    }
  }
  return grown;
}

Index farthest_node(const Tree& grown) {
  Index farthest = 0;
  node_depths(grown).tail(grown.size()).maxCoeff(&farthest);
  return farthest + 1;
}

// The node that is farthest from any other is an end of the longest path.
Tree from_an_end(Tree tree) {
  tree = growing_from(tree, tree.branches.front().from);
  tree = growing_from(tree, farthest_node(tree));
  const Index other_end = farthest_node(tree);
  const RowArray chord = tree.branches[other_end - 1].line.back() - tree.branches[0].line.front();
  return runs_backwards(chord) ? growing_from(tree, other_end) : tree;
}

// The corner of a V is a fork whose stem is too short to show. This finds the sharpest near `arc`,
// or else gives `arc`. A corner turns by 60° within the `reach` that a branch needs.
double corner_near(const Polyline& line, double arc, double reach) {
  // That reach is measured three quarters of the way along a branch.
  const double nearby = reach * 4 / 3;
  double corner = arc;
  double sharpest = kTurn / 6;
  for (const double place : line.arcs()) {
    if (std::abs(place - arc) > nearby || place < reach || place > line.length() - reach) continue;
    const Polyline chords(line.at(Vector::LinSpaced(3, place - reach, place + reach)));
    const double turn = chords.turns().sum();
    if (turn <= sharpest) continue;
    sharpest = turn;
    corner = place;
  }
  return corner;
}

// The branch that is nearest to most of the points.
Index commonest_branch(const Tree& tree, const Table& points) {
  std::vector<Index> counts(tree.size(), 0);
  for (const Index b : tree.place(points).branches) ++counts[b];
  return std::max_element(counts.begin(), counts.end()) - counts.begin();
}

// How far the rows on one side of a place lead from it, given their signed distances.
double reach_beyond(const Vector& offsets, const Vector& weights) {
  return outer_reach(offsets, (offsets.array() > 0).select(weights, 0.0));
}

}  // namespace

Tree rooted(Tree tree, const Cloud& cloud, const std::optional<Table>& start, Job& job) {
  if (!start) return from_an_end(std::move(tree));
  const Index b = commonest_branch(tree, *start);
  const Branch branch = tree.branches[b];
  const double length = branch.line.length();
  const Vector starts = branch.line.project(*start, Ends::kStop, job).arcs;
  const double arc = OrderStatistics().median(starts.data(), starts.size());

  const Sample sample(cloud.points, thin(cloud.weights, kSampleRows));
  const Places places = tree.place(sample.points);
  const Selection rows = places.on(b, sample.weights);
  const double scatter = widest_scatter(branch.line, sample.points, rows, places.arcs);
  // A side of the root is a branch if its rows lead well beyond those of the start. The root is
  // only known to within the scatter, and the standard error of the start's middle.
  const auto count = static_cast<double>(starts.size());
  const double error = std::sqrt((starts.array() - arc).square().mean() / count);
  const auto reach = [&](double way) {
    return reach_beyond(way * (places.arcs(rows.rows).array() - arc), rows.weights);
  };
  const auto is_branch = [&](double way) {
    const double taken = reach_beyond(way * (starts.array() - arc), Vector::Ones(starts.size()));
    return reach(way) - taken > kLeastBranchReach * std::hypot(scatter, error);
  };
  const bool before = arc > 0 && is_branch(-1);
  const bool after = arc < length && is_branch(1);
  if (before && after) {
    const Index root = tree.split(b, corner_near(branch.line, arc, kLeastBranchReach * scatter));
    return growing_from(tree, root);
  }
  if (before != after) return growing_from(tree, after ? branch.from : branch.to);

  // The start fills the branch. One between an end and a fork is then a stem, and begins at its end
  // unless the start is close to the fork.
  const bool from_end = tree.is_end(branch.from);
  const bool is_stem =
      from_end != tree.is_end(branch.to) && reach(from_end ? 1 : -1) > kLeastBranchReach * scatter;
  const bool at_beginning = is_stem ? from_end : 2 * arc <= length;
  return growing_from(tree, at_beginning ? branch.from : branch.to);
}

Vector node_depths(const Tree& tree) {
  Vector depths = Vector::Zero(tree.size() + 1);
  for (const Branch& branch : tree.branches)
    depths[branch.to] = depths[branch.from] + branch.line.length();
  return depths;
}

}  // namespace localdr::curves
