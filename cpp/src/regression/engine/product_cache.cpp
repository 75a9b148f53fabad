#include "regression/engine/product_cache.hpp"

#include <utility>

#include "linalg/principal_axes.hpp"
#include "support/lists.hpp"

namespace localdr {
namespace {

// Inner products take at most 52 MB.
constexpr Index kMostGramRows = 2560;
// Narrower blocks sit in the first-level cache, where the direct path is as quick.
constexpr Index kFewestGramColumns = 16;

// A component costs m² operations an output from inner products, and from 2mp to 4mp without them.
Shortcut quickest(Index n, Index p, Index outputs, std::optional<Index> n_neighbors) {
  if (n == 0) return Shortcut::kNone;
  const bool gram_possible = n <= kMostGramRows && p >= kFewestGramColumns;
  const Index m = n_neighbors.value_or(n);
  if (m >= n) return gram_possible && outputs * n <= 2 * p ? Shortcut::kGram : Shortcut::kMoments;
  return gram_possible && outputs * m <= 4 * p ? Shortcut::kGram : Shortcut::kNone;
}

}  // namespace

void ProductCache::prepare(const TrainingSet& set, std::optional<Index> n_neighbors) {
  const Shortcut wanted = quickest(set.x.rows(), set.inputs(), set.outputs(), n_neighbors);
  if (wanted == shortcut(set.outputs(), n_neighbors)) return;
  ScaledRows rows(set, first_numbers(set.x.rows()));
  inputs_ = set.inputs();
  squared_lengths_ = rows.squared_lengths;
  largest_rounding_ = rows.largest_rounding;
  if (wanted == Shortcut::kGram) return store_products(std::move(rows.values));
  rows_ = std::move(rows);
  rows_.pack();
}

void ProductCache::store_products(Table rows) {
  axes_ = dominant_axes(rows);
  Table coordinates;
  split_off_axes(axes_, rows, coordinates);
  leading_.assign(coordinates.matrix().transpose());
  rests_ = std::move(rows);
  row_products(rests_, gram_);
  mirror_triangle(gram_);
  for (Index i = 0; i < gram_.rows(); ++i) squared_rests_.push_back(gram_(i, i));
}

Shortcut ProductCache::shortcut(Index outputs, std::optional<Index> n_neighbors) const {
  const Shortcut wanted = quickest(size_of(squared_lengths_), inputs_, outputs, n_neighbors);
  const Index prepared = wanted == Shortcut::kGram ? gram_.rows() : rows_.values.rows();
  return prepared > 0 ? wanted : Shortcut::kNone;
}

double ProductCache::mean_square(const Neighborhood& neighborhood) const {
  const double* weights = neighborhood.weights.data();
  if (neighborhood.size() == size_of(squared_lengths_))
    return dot(weights, squared_lengths_.data(), neighborhood.size());
  double total = 0;
  for (Index i = 0; i < neighborhood.size(); ++i)
    total += weights[i] * squared_lengths_[neighborhood.rows[i]];
  return total;
}

}  // namespace localdr
