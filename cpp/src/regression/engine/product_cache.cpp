#include "regression/engine/product_cache.hpp"

#include <cmath>

namespace localdr {
namespace {

// Each copy of the rows takes at most 48 MB, and their inner products at most 52 MB.
constexpr Index kMostValues = 6'000'000;
constexpr Index kMostGramRows = 2560;
// Narrower blocks sit in the first-level cache, where the direct path is as quick.
constexpr Index kFewestGramColumns = 16;

// A component costs m² operations from inner products, and from 2mp to 4mp without them.
Shortcut quickest(Index n, Index p, Index outputs, std::optional<Index> n_neighbors) {
  if (n == 0 || n * padded(p) > kMostValues) return Shortcut::kNone;
  const bool gram_possible = outputs == 1 && n <= kMostGramRows && p >= kFewestGramColumns;
  const Index m = n_neighbors.value_or(n);
  if (m >= n) return gram_possible && n <= 2 * p ? Shortcut::kGram : Shortcut::kMoments;
  return gram_possible && m <= 4 * p ? Shortcut::kGram : Shortcut::kNone;
}

}  // namespace

void ProductCache::prepare(const TrainingSet& set, std::optional<Index> n_neighbors) {
  const Shortcut wanted = quickest(set.x.rows(), set.inputs(), set.outputs(), n_neighbors);
  if (wanted == shortcut(set.outputs(), n_neighbors)) return;
  if (rows_.rows() == 0) store_rows(set);
  if (wanted == Shortcut::kGram) {
    row_products(rows_, gram_);
    mirror_triangle(gram_);
  } else {
    packed_rows_ = PackedPoints(set.inputs());
    for (Index i = 0; i < rows_.rows(); ++i) packed_rows_.append(rows_.data(i));
  }
}

void ProductCache::store_rows(const TrainingSet& set) {
  const Index n = set.x.rows();
  const Index p = set.inputs();
  set.x_scaling.apply(set.x.matrix(), rows_);
  RowArray reach = RowArray::Zero(p);
  for (Index i = 0; i < n; ++i) {
    squared_lengths_.push_back(squared_norm(rows_.data(i), p));
    reach = reach.max(rows_.row(i).abs());
  }
  const RowArray anchor = set.x_scaling.origin().row().abs();
  const RowArray variances = reach.square();
  RowArray rounding(p);
  set.x_scaling.rounding(anchor.data(), reach.data(), variances.data(), rounding.data());
  largest_rounding_ = std::sqrt(rounding.square().sum());
}

Shortcut ProductCache::shortcut(Index outputs, std::optional<Index> n_neighbors) const {
  const Shortcut wanted = quickest(rows_.rows(), rows_.cols(), outputs, n_neighbors);
  const Index prepared = wanted == Shortcut::kGram ? gram_.rows() : packed_rows_.size();
  return prepared > 0 ? wanted : Shortcut::kNone;
}

double ProductCache::mean_square(const Neighborhood& neighborhood) const {
  const double* weights = neighborhood.weights.data();
  if (neighborhood.size() == rows_.rows())
    return dot(weights, squared_lengths_.data(), rows_.rows());
  double total = 0;
  for (Index i = 0; i < neighborhood.size(); ++i)
    total += weights[i] * squared_lengths_[neighborhood.rows[i]];
  return total;
}

}  // namespace localdr
