#include "regression/neighbor_lists.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace localdr {
namespace {

// Writes the lists that fit into `out`, and returns the length of the longest.
Index fill_lists(Job& job, const Library& library, const Locality& locality,
                 const MatrixView& queries, Index width, Neighbors& out) {
  out.distances.setConstant(queries.rows(), width, std::numeric_limits<double>::infinity());
  out.indices.setConstant(queries.rows(), width, -1);
  out.weights.setZero(queries.rows(), width);
  IndexVector lengths(queries.rows());

  const auto write = [&](Index row, const Neighborhood& found, std::vector<Index>& order) {
    lengths[row] = found.size();
    if (found.size() > width) return;
    order.resize(found.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      return std::pair(found.distances[a], found.rows[a]) <
             std::pair(found.distances[b], found.rows[b]);
    });
    for (Index j = 0; j < found.size(); ++j) {
      out.distances(row, j) = found.distances[order[j]] * library.index.embedding().unit();
      out.indices(row, j) = library.set.rows.arrival(found.rows[order[j]]);
      out.weights(row, j) = found.weights[order[j]];
    }
    job.advance(1);
  };
  const auto make_worker = [&] {
    return [&, worker = QueryWorker(library), found = Neighborhood(), order = std::vector<Index>()](
               Index begin, Index end) mutable {
      worker.search(queries.middleRows(begin, end - begin), locality.n_neighbors);
      for (Index row = begin; row < end; ++row) {
        worker.weigh(row - begin, locality, found);
        write(row, found, order);
      }
    };
  };
  const BlockPlan plan(library, locality, 0, queries.rows(), job.threads());
  parallel_for(job, queries.rows(), plan.queries_per_block, make_worker, plan.most_workers);
  return lengths.maxCoeff();
}

}  // namespace

Neighbors list_neighbors(Job& job, const Library& library, const Locality& locality,
                         const MatrixView& queries) {
  const Index n = library.set.rows.size();
  const Index usual = std::min(locality.n_neighbors.value_or(n), n);
  Neighbors result;
  const Index longest = fill_lists(job, library, locality, queries, usual, result);
  if (longest > usual) fill_lists(job, library, locality, queries, longest, result);
  return result;
}

}  // namespace localdr
