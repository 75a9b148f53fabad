#include "curves/tree/root.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "curves/geometry/curve_model.hpp"
#include "curves/tree/pruning.hpp"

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
  double least_cosine = 0.5;
  for (const double place : line.arcs()) {
    if (std::abs(place - arc) > nearby || place < reach || place > line.length() - reach) continue;
    const Table points = line.at(Vector::LinSpaced(3, place - reach, place + reach));
    const RowArray in = points.row(1) - points.row(0);
    const RowArray out = points.row(2) - points.row(1);
    const double cosine = in.matrix().normalized().dot(out.matrix().normalized());
    if (cosine >= least_cosine) continue;
    least_cosine = cosine;
    corner = place;
  }
  return corner;
}

}  // namespace

Tree rooted(Tree tree, const Cloud& cloud, const std::optional<Table>& start) {
  if (!start) return from_an_end(std::move(tree));
  const Places nearest = tree.place(Table(start->matrix().colwise().mean()));
  const Index b = nearest.branches[0];
  const Branch branch = tree.branches[b];
  const double length = branch.line.length();
  const double arc = std::clamp(nearest.arcs[0], 0.0, length);

  const Sample sample(cloud.points, thin(cloud.weights, kSampleRows));
  const Places places = tree.place(sample.points);
  const Selection rows = places.on(b, sample.weights);
  // The root is only known to within the scatter of the rows, and that of the start along the
  // branch.
  Vector starts(start->rows());
  Vector unused(start->rows());
  branch.line.project(*start, 0, start->rows(), Ends::kStop, starts.data(), unused.data());
  const double scatter = widest_scatter(branch.line, sample.points, rows, places.arcs);
  const double doubt = std::hypot(scatter, std::sqrt((starts.array() - arc).square().mean()));
  const auto is_branch = [&](double way) {
    const Vector distances = way * (places.arcs(rows.rows).array() - arc);
    const Vector weights = (distances.array() > 0).select(rows.weights, 0.0);
    return outer_reach(distances, weights) > kLeastBranchReach * doubt;
  };
  const bool before = arc > 0 && is_branch(-1);
  const bool after = arc < length && is_branch(1);
  if (before && after) {
    const Index root = tree.split(b, corner_near(branch.line, arc, kLeastBranchReach * scatter));
    return growing_from(tree, root);
  }
  const bool at_beginning = before == after ? 2 * arc <= length : after;
  return growing_from(tree, at_beginning ? branch.from : branch.to);
}

Vector node_depths(const Tree& tree) {
  Vector depths = Vector::Zero(tree.size() + 1);
  for (const Branch& branch : tree.branches)
    depths[branch.to] = depths[branch.from] + branch.line.length();
  return depths;
}

}  // namespace localdr::curves
