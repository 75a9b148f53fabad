#include "linalg/table.hpp"

#include <algorithm>

#include "support/job.hpp"

namespace localdr {

void Table::resize(Index rows, Index cols) {
  const Index kept = cols == cols_ ? rows_ : 0;
  rows_ = rows;
  cols_ = cols;
  const auto size = static_cast<std::size_t>(rows * stride());
  // Old storage that holds nothing must not stand beside the new.
  if (kept == 0 && size > values_.capacity()) values_ = AlignedDoubles();
  if (size > values_.size()) values_.resize(size);
  if (cols == stride()) return;
  for (Index i = kept; i < rows; ++i)
    std::fill_n(data(i + 1) - simd::kPadding, simd::kPadding, 0.0);
}

void Table::assign(const MatrixView& values) {
  resize(values.rows(), values.cols());
  matrix() = values;
}

void Table::set_zero(Index rows, Index cols) {
  resize(rows, cols);
  std::fill(data(), data(rows), 0.0);
}

void row_products(const Table& a, Table& c) {
  constexpr Index kBand = 3 * simd::kPadding;  // whole blocks and whole register tiles
  const auto products = simd::kernels().linear.multiply_transposed;
  const Index n = a.rows();
  c.resize(n, n);
  for (Index i = 0; i < n; i += kBand) {
    const Index end = std::min(i + kBand, n);
    products(a.in(i), a.in(), c.out(i), end - i, i, a.cols());
    for (Index block = i; block < end; block += simd::kPadding) {
      const Index last = std::min(block + simd::kPadding, n);
      products(a.in(block), a.in(i), {c.data(block) + i, c.stride()}, last - block, last - i,
               a.cols());
    }
    checkpoint();
  }
}

void column_products(const Table& a, Table& c) {
  constexpr Index kBand = 3 * simd::kPadding;
  constexpr Index kRowsInCache = 256;
  const Index n = a.cols();
  c.set_zero(n, n);
  for (Index first = 0; first < a.rows(); first += kRowsInCache) {
    for (Index i = 0; i < n; i += kBand) {
      const Index end = std::min(i + kBand, n);
      simd::kernels().linear.multiply({a.data(first) + i, 1, a.stride()}, a.right(first), c.out(i),
                                      end - i, end, std::min(kRowsInCache, a.rows() - first),
                                      simd::Store::kAdd);
    }
    checkpoint();
  }
}

// A block at a time, so that each cache line is written once and not once for each of its values.
void mirror_triangle(Table& table) {
  const Index stride = table.stride();
  for (Index first = 0; first < table.rows(); first += simd::kPadding) {
    const Index end = std::min(first + simd::kPadding, table.rows());
    for (Index j = 0; j < end; ++j) {
      const double* column = table.data() + j;
      double* row = table.data(j);
      for (Index i = std::max(first, j + 1); i < end; ++i) row[i] = column[i * stride];
    }
  }
}

void multiply(const Table& a, const Table& b, Table& c) {
  c.resize(a.rows(), b.cols());
  simd::kernels().linear.multiply(a.left(), b.right(), c.out(), a.rows(), b.cols(), a.cols(),
                                  simd::Store::kAssign);
}

void multiply_by_transpose(const Table& a, const Table& b, Table& c) {
  c.resize(a.rows(), b.rows());
  simd::kernels().linear.multiply_transposed(a.in(), b.in(), c.out(), a.rows(), b.rows(), a.cols());
}

void multiply_transpose_by(const Table& a, const Table& b, Table& c) {
  c.resize(a.cols(), b.cols());
  simd::kernels().linear.multiply(a.left_transposed(), b.right(), c.out(), a.cols(), b.cols(),
                                  a.rows(), simd::Store::kAssign);
}

}  // namespace localdr
