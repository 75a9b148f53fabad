// Each query's weighted neighbours, nearest first.

#include <algorithm>
#include <limits>

#include "regression/estimators/fitted_model.hpp"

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

Neighbors FittedModel::kneighbors(const MatrixView& X, const Execution& execution) const {
  const Stack& stack = leading().stack;
  const Context context = lead_context(leading());
  const FitSource source = stack.lead().source(context);
  const Locality locality = stack.lead_fit().locality;
  const Index n = stack.targets().present_count();
  const Index usual = std::min(locality.n_neighbors.value_or(n), n);
  Neighbors out;
  for_each_chunk(X, execution, 1, nullptr, [&](Job& job, Chunk& chunk) {
    IndexVector lengths = IndexVector::Constant(chunk.rows.rows(), usual);
    const auto write = [&](Index i, Neighborhood& found) {
      lengths[i] = std::min(found.size(), kTimesUsual * usual);
      if (lengths[i] > out.indices.cols()) return;
      found.sort();
      for (Index j = 0; j < lengths[i]; ++j) {
        out.distances(chunk.first + i, j) = found.distances[j] * source.index.embedding().unit();
        out.indices(chunk.first + i, j) = samples_.arrivals[found.rows[j]];
        out.weights(chunk.first + i, j) = found.weights[j];
      }
    };
    Matrix storage;
    const MatrixView queries = context.view.see(chunk.rows, storage);
    // Ties can make a list longer than was foreseen, which takes a second pass.
    do {
      if (lengths.maxCoeff() > out.indices.cols()) widen(out, X.rows(), lengths.maxCoeff());
      weigh_queries(job, source, locality, queries, {}, [&] { return write; });
    } while (lengths.maxCoeff() > out.indices.cols());
  });
  return out;
}

}  // namespace localdr
