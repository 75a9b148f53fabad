#include "regression/engine/product_cache.hpp"

#include <cmath>

#include "linalg/principal_axes.hpp"

namespace localdr {
namespace {

// A second copy of the rows makes moments a little quicker. It takes at most 48 MB, and inner
// products at most 52 MB.
constexpr Index kMostPackedValues = 6'000'000;
constexpr Index kMostGramRows = 2560;
// Narrower blocks sit in the first-level cache, where the direct path is as quick.
constexpr Index kFewestGramColumns = 16;
// Leading axes are set apart, a few at a time, while they leave less than this share of the
// variance.
constexpr Index kAxesAtOnce = 8;
constexpr Index kMostAxes = 24;
constexpr double kDwarfedShare = 3e-4;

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
  if (wanted == Shortcut::kGram) return store_products(measure_rows(set));
  rows_ = measure_rows(set);
  if (rows_.rows() * rows_.stride() > kMostPackedValues) return;
  packed_rows_ = PackedPoints(set.inputs());
  for (Index i = 0; i < rows_.rows(); ++i) packed_rows_.append(rows_.data(i));
}

void ProductCache::store_products(Table rows) {
  axes_ = dominant_axes(rows, kAxesAtOnce, std::min(kMostAxes, rows.cols() / 2), kDwarfedShare);
  Table coordinates;
  split_off_axes(axes_, rows, coordinates);
  leading_.assign(coordinates.matrix().transpose());
  rests_ = std::move(rows);
  row_products(rests_, gram_);
  mirror_triangle(gram_);
  for (Index i = 0; i < gram_.rows(); ++i) squared_rests_.push_back(gram_(i, i));
}

Table ProductCache::measure_rows(const TrainingSet& set) {
  const Index n = set.x.rows();
  const Index p = inputs_ = set.inputs();
  Table rows;
  set.x_scaling.apply(set.x.matrix(), rows);
  squared_lengths_.clear();
  RowArray reach = RowArray::Zero(p);
  for (Index i = 0; i < n; ++i) {
    squared_lengths_.push_back(squared_norm(rows.data(i), p));
    reach = reach.max(rows.row(i).abs());
  }
  const RowArray anchor = set.x_scaling.origin().row().abs();
  const RowArray variances = reach.square();
  RowArray rounding(p);
  set.x_scaling.rounding(anchor.data(), reach.data(), variances.data(), rounding.data());
  largest_rounding_ = std::sqrt(rounding.square().sum());
  return rows;
}

Shortcut ProductCache::shortcut(Index outputs, std::optional<Index> n_neighbors) const {
  const Shortcut wanted = quickest(size_of(squared_lengths_), inputs_, outputs, n_neighbors);
  const Index prepared = wanted == Shortcut::kGram ? gram_.rows() : rows_.rows();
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
