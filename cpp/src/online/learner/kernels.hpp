#pragma once

// The vector kernels that only the incremental learner uses, with checks of their shapes. Each
// array is padded with zeros.

#include <cassert>

#include "linalg/table.hpp"

namespace localdr::online {

/// xx += dx dxᵀ in its lower triangle of blocks, and yx += dy dxᵀ.
inline void add_to_scatter(const double* dx, const double* dy, Table& xx, Table& yx) {
  assert(xx.rows() == xx.cols() && yx.cols() == xx.cols());
  simd::kernels().online.add_to_scatter(xx.out(), yx.out(), dx, dy, yx.rows(), xx.rows());
}

/// out = xᵀ upper. Returns the squared norm of out.
inline double multiply_upper(const double* x, const Table& upper, double* out) {
  assert(upper.rows() == upper.cols());
  return simd::kernels().online.multiply_upper(x, upper.in(), out, upper.rows());
}

/// Row i of out += scale · factors[i] · row first + i of `table`, for `count` rows.
inline void add_scaled_rows(double scale, const double* factors, const Table& table, Index first,
                            Index count, simd::Rows out) {
  assert(first + count <= table.rows());
  simd::kernels().online.add_scaled_rows(scale, factors, table.in(first), out, count, table.cols());
}

/// out[i] = x · point first + i, for `count` points of `size` values. `panels` holds kPadding
/// points in the columns of each `size` rows.
inline void dot_panels(const double* x, Index size, const Table& panels, Index first, Index count,
                       double* out) {
  assert(panels.cols() == simd::kPadding && first % simd::kPadding == 0 &&
         padded(first + count) / simd::kPadding * size <= panels.rows());
  const simd::Panels points{panels.data(first / simd::kPadding * size), simd::kPadding,
                            size * simd::kPadding};
  simd::kernels().linear.multiply({x, 0, 1}, points, {out, 0}, 1, count, size,
                                  simd::Store::kAssign);
}

}  // namespace localdr::online
