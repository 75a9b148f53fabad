#pragma once

// The vector kernels that only search and weighting use.

#include <cassert>

#include "linalg/table.hpp"

namespace localdr {

/// Appends each values[i] ≤ limit to `kept`, and first + i to `positions`. Returns how many.
inline Index collect_at_most(const double* values, Index count, double limit, Index first,
                             double* kept, Index* positions) {
  assert(count == padded(count));
  return simd::kernels().neighbors.collect(values, count, limit, first, kept, positions);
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
