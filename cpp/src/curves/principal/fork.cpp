#include "curves/principal/fork.hpp"

#include <cmath>
#include <vector>

namespace localdr::curves {
namespace {

// These are shares of the longest path from the root. A shorter branch is the width of the data.
constexpr double kShortestBranch = 0.25;
// With a shorter stem, the root is part of the way along one curve.
constexpr double kShortestStem = 0.1;

}  // namespace

std::optional<Vector> depths_in_fork(const Table& points, Index root) {
  // Prim's algorithm. `order` lists every point after its parent.
  const Index count = points.rows();
  std::vector<Index> parents(count, root);
  std::vector<Index> order;
  std::vector<bool> is_joined(count, false);
  Vector links = Vector::Constant(count, HUGE_VAL);
  Vector depths = Vector::Zero(count);
  links[root] = 0;
  for (Index next = root; !is_joined[next]; links.minCoeff(&next)) {
    order.push_back(next);
    is_joined[next] = true;
    depths[next] = depths[parents[next]] + links[next];
    links[next] = HUGE_VAL;
    for (Index other = 0; other < count; ++other) {
      const double link = distance_between(points, next, points, other);
      if (is_joined[other] || link >= links[other]) continue;
      links[other] = link;
      parents[other] = next;
    }
  }

  // The depth at which the path to each point leaves the longest path, or −1 while that is unknown.
  Index deepest = 0;
  const double longest = depths.maxCoeff(&deepest);
  Vector partings = Vector::Constant(count, -1);
  partings[root] = 0;
  for (Index k = deepest; k != root; k = parents[k]) partings[k] = depths[k];
  for (const Index k : order) {
    if (partings[k] < 0) partings[k] = partings[parents[k]];
  }
  Index tip = 0;
  const double branch = (depths - partings).maxCoeff(&tip);
  if (branch <= kShortestBranch * longest || partings[tip] <= kShortestStem * longest)
    return std::nullopt;
  return Vector(depths.cwiseMin(depths[tip]));
}

}  // namespace localdr::curves
