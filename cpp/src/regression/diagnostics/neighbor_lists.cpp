#include "regression/diagnostics/neighbor_lists.hpp"

#include <algorithm>
#include <limits>

namespace localdr {
namespace {

// One query in a large block of ties must not widen every row of the result to that block.
constexpr Index kTimesUsual = 2;

void widen(Neighbors& lists, Index rows, Index width) {
  lists.distances.conservativeResizeLike(
      Matrix::Constant(rows, width, std::numeric_limits<double>::infinity()));
  lists.indices.conservativeResizeLike(IndexMatrix::Constant(rows, width, -1));
  lists.weights.conservativeResizeLike(Matrix::Zero(rows, width));
}

}  // namespace

void list_neighbors(Job& job, const FitSource& source, const Locality& locality,
                    const MatrixView& queries, const Samples& samples, Index first, Index rows,
                    Neighbors& out) {
  const Index n = source.set.targets.present_count();
  const Index usual = std::min(locality.n_neighbors.value_or(n), n);
  IndexVector lengths = IndexVector::Constant(queries.rows(), usual);
  const auto write = [&](Index i, Neighborhood& found) {
    lengths[i] = std::min(found.size(), kTimesUsual * usual);
    if (lengths[i] > out.indices.cols()) return;
    found.sort();
    for (Index j = 0; j < lengths[i]; ++j) {
      out.distances(first + i, j) = found.distances[j] * source.index.embedding().unit();
      out.indices(first + i, j) = samples.arrivals[found.rows[j]];
      out.weights(first + i, j) = found.weights[j];
    }
  };
  // Ties can make a list longer than was foreseen, which takes a second pass.
  do {
    if (lengths.maxCoeff() > out.indices.cols()) widen(out, rows, lengths.maxCoeff());
    weigh_queries(job, source, locality, queries, {}, [&] { return write; });
  } while (lengths.maxCoeff() > out.indices.cols());
}

}  // namespace localdr
