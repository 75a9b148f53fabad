#include "curves/tree/tree.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace localdr::curves {
namespace {

// Each point's neighbours in the minimum spanning tree, by Prim's algorithm.
std::vector<std::vector<Index>> shortest_links(const Table& points) {
  const Index count = points.rows();
  std::vector<std::vector<Index>> links(count);
  std::vector<Index> nearest(count, 0);
  Vector squares = Vector::Constant(count, HUGE_VAL);
  for (Index joined = 1, last = 0; joined < count; ++joined) {
    for (Index other = 1; other < count; ++other) {
      if (!links[other].empty()) continue;
      const double square = squared_distance(points, last, points, other);
      if (square >= squares[other]) continue;
      squares[other] = square;
      nearest[other] = last;
    }
    squares.minCoeff(&last);
    squares[last] = HUGE_VAL;
    links[last].push_back(nearest[last]);
    links[nearest[last]].push_back(last);
  }
  return links;
}

Places unplaced(Index rows) {
  return {std::vector<Index>(rows, 0), Vector::Zero(rows), Vector::Constant(rows, HUGE_VAL),
          Vector::Constant(rows, HUGE_VAL)};
}

void place_rows(const Tree& tree, const Table& points, Index begin, Index end, Places& places) {
  Projection found{Vector(end - begin), Vector(end - begin)};
  for (Index b = 0; b < tree.size(); ++b) {
    const Polyline& line = tree.branches[b].line;
    line.project(points, begin, end, Ends::kSlide, found.arcs.data(),
                 found.squared_distances.data());
    const Vector squares = line.squared_distances_within_ends(found);
    for (Index i = begin; i < end; ++i) {
      const double excess = squares[i - begin] - places.squared_distances[i];
      // A fork is on several branches. The first must get its rows, whatever the rounding.
      const bool is_nearer = excess < -kRoundingShare * squares[i - begin];
      places.margins[i] = is_nearer ? -excess : std::clamp(excess, 0.0, places.margins[i]);
      if (!is_nearer) continue;
      places.branches[i] = b;
      places.arcs[i] = found.arcs[i - begin];
      places.squared_distances[i] = squares[i - begin];
    }
  }
}

}  // namespace

Selection Places::on(Index branch, const Vector& weights) const {
  std::vector<Index> rows;
  for (Index i = 0; i < size_of(branches); ++i) {
    if (branches[i] == branch) rows.push_back(i);
  }
  return {rows, weights(rows)};
}

Tree Tree::spanning(const Table& points, double df_per_link) {
  const std::vector<std::vector<Index>> links = shortest_links(points);
  Tree tree;
  for (Index node = 0; node < points.rows(); ++node) {
    if (links[node].size() == 2) continue;
    for (const Index next : links[node]) {
      std::vector<Index> path = {node, next};
      while (links[path.back()].size() == 2) {
        const std::vector<Index>& both = links[path.back()];
        path.push_back(both[0] == path[path.size() - 2] ? both[1] : both[0]);
      }
      if (path.back() < node) continue;  // it was found from its other end
      tree.branches.push_back({connect(points, path, false), node, path.back(),
                               df_per_link * static_cast<double>(path.size() - 1)});
    }
  }
  return tree;
}

double Tree::length() const {
  double total = 0;
  for (const Branch& branch : branches) total += branch.line.length();
  return total;
}

std::vector<Index> Tree::at(Index node) const {
  std::vector<Index> meeting;
  for (Index b = 0; b < size(); ++b) {
    if (branches[b].from == node || branches[b].to == node) meeting.push_back(b);
  }
  return meeting;
}

Places Tree::place(const Table& points) const {
  Places places = unplaced(points.rows());
  place_rows(*this, points, 0, points.rows(), places);
  return places;
}

Places Tree::place(const Table& points, Job& job) const {
  Places places = unplaced(points.rows());
  parallel_for(job, points.rows(), rows_per_chunk(points.cols()), [&] {
    return [&](Index begin, Index end) { place_rows(*this, points, begin, end, places); };
  });
  return places;
}

void Tree::contract(Index branch) {
  const auto [node, gone] = std::minmax({branches[branch].from, branches[branch].to});
  branches.erase(branches.begin() + branch);
  for (Branch& other : branches) {
    if (other.from == gone) other.from = node;
    if (other.to == gone) other.to = node;
  }
  const std::vector<Index> left = at(node);
  if (left.size() != 2) return;
  const Branch in = branches[left[0]].leaving(node).reversed();
  const Branch out = branches[left[1]].leaving(node);
  Table vertices(in.line.vertices().rows() + out.line.vertices().rows(), in.line.vertices().cols());
  vertices.matrix() << in.line.vertices().matrix(), out.line.vertices().matrix();
  branches[left[0]] = {Polyline(vertices), in.from, out.to, in.df + out.df};
  branches.erase(branches.begin() + left[1]);
}

Index Tree::split(Index branch, double arc) {
  Index node = 0;
  while (!at(node).empty()) ++node;
  const Branch whole = branches[branch];
  branches[branch] = {whole.line.between(0, arc), whole.from, node, whole.df};
  branches.push_back({whole.line.between(arc, whole.line.length()), node, whole.to, whole.df});
  return node;
}

void Tree::close_forks() {
  std::map<Index, RowArray> nodes;
  const auto add = [&](Index node, const ConstRow& vertex) {
    nodes.try_emplace(node, RowArray::Zero(vertex.size())).first->second +=
        vertex / static_cast<double>(at(node).size());
  };
  for (const Branch& branch : branches) {
    add(branch.from, branch.line.front());
    add(branch.to, branch.line.back());
  }
  for (Branch& branch : branches) {
    const Polyline& line = branch.line;
    const RowArray first_step = nodes[branch.from] - line.front();
    const RowArray last_step = nodes[branch.to] - line.back();
    // The bend fades over the length that two df span, so the branch stays as smooth as it was.
    const double fading = std::max(branch.df / 2, 1.0);
    const auto share_at = [&](double way) { return std::pow(std::max(1 - fading * way, 0.0), 2); };
    Table vertices = line.vertices();
    const Index last = vertices.rows() - 1;
    for (Index k = 1; k < last; ++k) {
      const double way = line.arcs()[k] / line.length();
      vertices.row(k) += share_at(way) * first_step + share_at(1 - way) * last_step;
    }
    vertices.row(0) = nodes[branch.from];
    vertices.row(last) = nodes[branch.to];
    branch.line = Polyline(vertices);
  }
}

}  // namespace localdr::curves
