#pragma once

// Products of parts of tables, and the other vector kernels of a local fit. Debug builds check the
// shapes. A plain pointer is a vector that is padded like a table's row, unless stated otherwise.

#include <cassert>

#include "linalg/table.hpp"

namespace localdr {

/// The left factor of a product: any rectangle of a table, or its transpose.
struct LeftFactor {
  LeftFactor(const Table& table) : LeftFactor(table.left(), table.rows(), table.cols()) {}
  LeftFactor(simd::Strided values, Index rows, Index cols)
      : values(values), rows(rows), cols(cols) {}

  simd::Strided values;
  Index rows;
  Index cols;
};

/// The right factor of a product: whole rows of a table, or packed points.
struct RightFactor {
  RightFactor(const Table& table) : RightFactor(table.right(), table.rows(), table.cols()) {}
  RightFactor(simd::Panels values, Index rows, Index cols)
      : values(values), rows(rows), cols(cols) {}

  simd::Panels values;
  Index rows;
  Index cols;
};

/// Consecutive rows of a table, which serve as either factor.
struct RowRange {
  operator LeftFactor() const { return {table.left(first), count, table.cols()}; }
  operator RightFactor() const { return {table.right(first), count, table.cols()}; }

  const Table& table;
  Index first;
  Index count;
};

inline RowRange rows_of(const Table& table, Index first, Index count) {
  assert(first >= 0 && count >= 0 && first + count <= table.rows());
  return {table, first, count};
}

inline LeftFactor columns_of(const Table& table, Index first, Index count) {
  assert(first >= 0 && count >= 0 && first + count <= table.cols());
  return {{table.data() + first, table.stride(), 1}, table.rows(), count};
}

inline LeftFactor transposed(const LeftFactor& a) {
  return {{a.values.data, a.values.col_stride, a.values.row_stride}, a.cols, a.rows};
}

/// Writes a b over the rows of c from `first_row` on, or adds it to them.
inline void multiply_into(const LeftFactor& a, const RightFactor& b, Table& c, Index first_row,
                          simd::Store store = simd::Store::kAssign) {
  assert(a.cols == b.rows && b.cols == c.cols() && first_row + a.rows <= c.rows());
  simd::kernels().linear.multiply(a.values, b.values, c.out(first_row), a.rows, b.cols, a.cols,
                                  store);
}

/// c = a b
inline void multiply(const LeftFactor& a, const RightFactor& b, Table& c) {
  c.resize(a.rows, b.cols);
  multiply_into(a, b, c, 0);
}

/// c = a bᵀ
inline void multiply_by_transpose(const Table& a, const RowRange& b, Table& c) {
  assert(a.cols() == b.table.cols());
  c.resize(a.rows(), b.count);
  simd::kernels().linear.multiply_transposed(a.in(), b.table.in(b.first), c.out(), a.rows(),
                                             b.count, a.cols());
}

/// c += a b
inline void add_product(const LeftFactor& a, const RightFactor& b, Table& c) {
  assert(a.rows == c.rows());
  multiply_into(a, b, c, 0, simd::Store::kAdd);
}

/// Subtracts column · rowᵀ from `count` rows of a, from `first` on. `column` needs no padding.
inline void subtract_outer(Table& a, Index first, Index count, const double* column,
                           const double* row) {
  assert(first >= 0 && first + count <= a.rows());
  simd::kernels().linear.subtract_outer(a.out(first), column, row, count, a.cols());
}

/// out[i] = the i-th of the rows · x. `out` needs no padding.
inline void dot_rows(const RowRange& rows, const double* x, double* out) {
  simd::kernels().linear.multiply_transposed({x, 0}, rows.table.in(rows.first), {out, 0}, 1,
                                             rows.count, rows.table.cols());
}

/// out = aᵀ (a x), in one pass over a, which must have a row.
inline void scatter_product(const Table& a, const double* x, double* out) {
  assert(a.rows() > 0);
  simd::kernels().linear.scatter_product(a.in(), x, out, a.rows(), a.cols());
}

/// out[j] += factor · (column j of a) · (column j of b)
inline void add_column_dots(double factor, const Table& a, const Table& b, double* out) {
  assert(a.rows() == b.rows() && a.cols() == b.cols());
  simd::kernels().linear.add_column_dots(factor, a.in(), b.in(), out, a.rows(), a.cols());
}

/// out[j] = Σ factors[k] · x[j + k] for j < n. `x` is readable as far as the padding of `out` asks.
inline void correlate(const ConstRow& factors, const double* x, double* out, Index n) {
  simd::kernels().linear.multiply({factors.data(), 0, 1}, {x, 1, simd::kPadding}, {out, 0}, 1, n,
                                  factors.size(), simd::Store::kAssign);
}

/// out = factors · (the rows of `table` that `chosen` names), for exactly two rows of factors.
inline void combine_chosen_rows(const Table& factors, const Table& table, const Index* chosen,
                                Table& out) {
  assert(factors.rows() == 2);
  out.resize(2, table.cols());
  simd::kernels().neighbors.combine_chosen(factors.in(), table.in(), chosen, out.out(),
                                           factors.cols(), table.cols());
}

/// Row i of `out` holds the products x[j] x[k] for k ≤ j, one j after another, of the i-th row x.
inline void pair_products(const RowRange& rows, Table& out) {
  const Index p = rows.table.cols();
  // The kernel writes a few zeros past the last product, so the last row needs one after it.
  out.resize(rows.count + 1, p * (p + 1) / 2);
  for (Index i = 0; i < rows.count; ++i)
    simd::kernels().symmetric.pair_products(rows.table.data(rows.first + i), out.data(i), p);
  out.resize(rows.count, out.cols());
}

/// out(i, j) = full(chosen[i], chosen[j]), in the lower triangle of blocks only.
inline void gather_symmetric(const Table& full, const Index* chosen, Index count, Table& out) {
  assert(full.rows() == full.cols());
  out.resize(count, count);
  simd::kernels().symmetric.gather(full.in(), chosen, out.out(), count);
}

/// The order in which a product reads the rows. Taking turns reuses those still in cache.
enum class Sweep { kDown, kUp };

/// y = a x, for a symmetric matrix stored as its lower triangle of blocks.
inline void multiply_symmetric(const Table& a, const double* x, double* y,
                               Sweep sweep = Sweep::kDown) {
  assert(a.rows() == a.cols());
  const simd::SymmetricKernels& kernels = simd::kernels().symmetric;
  (sweep == Sweep::kDown ? kernels.multiply : kernels.multiply_backward)(a.in(), x, y, a.rows());
}

/// out = (row − anchor) ∘ factors, and mean += weight · out. `row` and `anchor` must be readable
/// and finite as far as the padding reaches, but need not be zero there. Meanwhile it starts to
/// fetch the row `next` from memory.
inline void shift_row(const double* row, const double* anchor, const Table& factors, double weight,
                      const double* next, double* out, Table& mean) {
  assert(factors.cols() == mean.cols());
  simd::kernels().neighbors.shift_row(row, anchor, factors.data(), weight, next, out, mean.data(),
                                      mean.cols());
}

/// out = (row − anchor) ∘ factors, cut off at ±limit. Nothing needs padding.
inline void offset_row(const double* row, const double* anchor, const Table& factors, double limit,
                       double* out) {
  simd::kernels().neighbors.offset_row(row, anchor, factors.data(), limit, out, factors.cols());
}

/// Row i ← (row i − mean) · factor, whose squares are added to the leading values of `squares`.
inline void center_row(Table& table, Index i, const double* mean, double factor, Table& squares) {
  assert(i < table.rows() && table.cols() <= squares.cols());
  simd::kernels().neighbors.center_row(table.data(i), mean, factor, squares.data(), table.cols());
}

/// x ← exp(x) for x ≤ 0, and 0 where that is not a normal number. It needs no padding.
inline void exponentiate_negatives(Row x) { simd::kernels().linear.exp(x.data(), x.size()); }

}  // namespace localdr
