#include "support/table.hpp"

#include <algorithm>

namespace localdr {

void Table::resize(Index rows, Index cols) {
  const Index kept = cols == cols_ ? rows_ : 0;
  rows_ = rows;
  cols_ = cols;
  const auto size = static_cast<std::size_t>(rows * stride());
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
