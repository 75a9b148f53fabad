#include "regression/diagnostics/neighbor_lists.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace localdr {
namespace {

// Writes the lists that fit into `out`, and returns the length of the longest.
Index fill_lists(Job& job, const FitSource& source, const Locality& locality,
                 const MatrixView& queries, const Samples& samples, Index width, Neighbors& out) {
  out.distances.setConstant(queries.rows(), width, std::numeric_limits<double>::infinity());
  out.indices.setConstant(queries.rows(), width, -1);
  out.weights.setZero(queries.rows(), width);
  IndexVector lengths(queries.rows());

  const auto write = [&](Index row, const Neighborhood& found) {
    lengths[row] = found.size();
    if (found.size() > width) return;
    std::vector<Index> order(found.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      return std::pair(found.distances[a], found.rows[a]) <
             std::pair(found.distances[b], found.rows[b]);
    });
    for (Index j = 0; j < found.size(); ++j) {
      out.distances(row, j) = found.distances[order[j]] * source.index.embedding().unit();
      out.indices(row, j) = samples.arrivals[found.rows[order[j]]];
      out.weights(row, j) = found.weights[order[j]];
    }
  };
  weigh_queries(job, source, locality, queries, {}, write);
  return lengths.maxCoeff();
}

}  // namespace

Neighbors list_neighbors(Job& job, const FitSource& source, const Locality& locality,
                         const MatrixView& queries, const Samples& samples) {
  const Index n = size_of(source.set.targets.present_rows());
  const Index usual = std::min(locality.n_neighbors.value_or(n), n);
  Neighbors result;
  const Index longest = fill_lists(job, source, locality, queries, samples, usual, result);
  if (longest > usual) fill_lists(job, source, locality, queries, samples, longest, result);
  return result;
}

}  // namespace localdr
