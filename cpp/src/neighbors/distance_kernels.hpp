#pragma once

// The vector kernels that only search and weighting use.

#include <cassert>

#include "linalg/products.hpp"

namespace localdr {

/// Appends each values[i] ≤ limit to `kept`, and first + i to `positions`. Returns how many.
inline Index collect_at_most(const double* values, Index count, double limit, Index first,
                             double* kept, Index* positions) {
  assert(count == padded(count));
  return simd::kernels().neighbors.collect(values, count, limit, first, kept, positions);
}

/// ‖(row − query) ∘ factors‖². The rows are readable and finite as far as the padding reaches.
/// `next` is the row that will be measured soon.
inline double scaled_squared_distance(const double* row, const double* query, const Table& factors,
                                      const double* next) {
  return simd::kernels().neighbors.squared_distance(row, query, factors.data(), next,
                                                    factors.cols());
}

/// out = a b, for factors whose elements are pairs of floats.
inline void multiply_pairs(const LeftFactor& a, const RightFactor& b, Table& out) {
  assert(a.cols == b.rows);
  out.resize(a.rows, b.cols);
  simd::kernels().linear.multiply_pairs(a.values, b.values, out.out(), a.rows, b.cols, a.cols);
}

/// x ← √(x + offset), or 0 where rounding made the sum negative.
inline void take_root_of_sum(Row x, double offset) {
  simd::kernels().neighbors.root_of_sum(x.data(), offset, x.size());
}

/// Replaces each distance by (1 − u³)³, where u = distance / radius is below 1, and else by 0.
inline void apply_tricube(Row distances, double radius) {
  assert(radius > 0);
  simd::kernels().neighbors.tricube(distances.data(), 1 / radius, distances.size());
}

}  // namespace localdr
