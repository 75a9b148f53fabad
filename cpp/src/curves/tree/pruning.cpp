#include "curves/tree/pruning.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linalg/lanczos.hpp"
#include "linalg/principal_axes.hpp"

namespace localdr::curves {
namespace {

// Fewer held-out rows cannot test a branch.
constexpr Index kFewestRowsOfBranch = 5;

// Scaled so that their squares add up to the variance.
Table residuals_about(const Polyline& line, const Table& points, const Selection& rows,
                      const Vector& arcs) {
  Table residuals = line.at(Vector(arcs(rows.rows)));
  const Vector roots = (rows.weights / rows.weights.sum()).cwiseSqrt();
  for (Index i = 0; i < residuals.rows(); ++i)
    residuals.row(i) = roots[i] * (points.row(rows.rows[i]) - residuals.row(i));
  return residuals;
}

double widest_deviation(const Table& residuals) {
  // Rows without any noise still scatter by the rounding of a frame of order 1.
  return std::sqrt(principal_axes(residuals, 1).variances.sum() + kRankTolerance);
}

// Orthonormal rows that span the ways in which this branch and its neighbours leave their forks.
// Only scatter along those could pass for a branch there.
Table ways_around(const Tree& tree, const Branch& branch) {
  Table ways(0, branch.line.vertices().cols());
  for (const Index node : {branch.from, branch.to}) {
    if (tree.is_end(node)) continue;
    for (const Index b : tree.at(node)) {
      const Polyline line = tree.branches[b].leaving(node).line;
      ways.resize(ways.rows() + 1, ways.cols());
      line.point_at(std::min(line.length(), branch.line.length()), ways.row(ways.rows() - 1));
      ways.row(ways.rows() - 1) -= line.front();
    }
  }
  return principal_axes(ways, ways.rows()).directions;
}

// How far each branch leads, in units of the scatter. One with an end must take its rows away from
// all the others, and one between two forks must part those.
Vector branch_reaches(const Tree& tree, const Sample& held_out) {
  const Places places = tree.place(held_out.points);
  Vector reaches = Vector::Zero(tree.size());
  double variance = kRankTolerance;
  for (Index b = 0; b < tree.size(); ++b) {
    const Selection rows = places.on(b, held_out.weights);
    if (size_of(rows.rows) < kFewestRowsOfBranch) continue;
    const Branch& branch = tree.branches[b];
    Table across;
    multiply_by_transpose(residuals_about(branch.line, held_out.points, rows, places.arcs),
                          ways_around(tree, branch), across);
    const double scatter = widest_deviation(across);
    variance += rows.weights.sum() * scatter * scatter;
    // Few rows may be close to a branch by chance.
    const double allowance = 1 + 1 / std::sqrt(static_cast<double>(rows.rows.size()));
    reaches[b] =
        outer_reach(places.margins(rows.rows).cwiseSqrt(), rows.weights) / (allowance * scatter);
  }
  for (Index b = 0; b < tree.size(); ++b) {
    const Branch& branch = tree.branches[b];
    if (!tree.is_end(branch.from) && !tree.is_end(branch.to))
      reaches[b] = branch.line.length() / std::sqrt(variance);
  }
  return reaches;
}

}  // namespace

// Each fork loses only its weakest end at a time. Two forks are merged only once every end holds.
bool prune(Tree& tree, const Sample& held_out) {
  const Vector reaches = branch_reaches(tree, held_out);
  std::vector<Index> forks;
  std::vector<Index> ends;
  std::optional<Index> link;
  for (const Index b : ranked(reaches)) {
    if (reaches[b] >= kLeastBranchReach) break;
    Index fork = tree.branches[b].from;
    Index end = tree.branches[b].to;
    if (tree.is_end(fork)) std::swap(fork, end);
    if (!tree.is_end(end)) {
      link = link.value_or(b);
    } else if (std::find(forks.begin(), forks.end(), fork) == forks.end()) {
      forks.push_back(fork);
      ends.push_back(end);
    }
  }
  for (const Index end : ends) tree.contract(tree.at(end).front());
  if (ends.empty() && link) {
    tree.contract(*link);
    tree.close_forks();
  }
  return !ends.empty() || link;
}

double widest_scatter(const Polyline& line, const Table& points, const Selection& rows,
                      const Vector& arcs) {
  return widest_deviation(residuals_about(line, points, rows, arcs));
}

double outer_reach(const Vector& distances, const Vector& weights) {
  double left = weights.sum() / 4;
  for (const Index i : ranked(-distances)) {
    left -= weights[i];
    if (left < 0) return distances[i];
  }
  return 0;
}

}  // namespace localdr::curves
