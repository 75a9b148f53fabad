#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "localdr/types.hpp"
#include "simd/kernels.hpp"
#include "support/huge_pages.hpp"
#include "support/lists.hpp"

namespace localdr {

constexpr Index padded(Index n) {
  return (n + simd::kPadding - 1) / simd::kPadding * simd::kPadding;
}

/// Starts every array on a cache line, so that no vector load straddles two.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>& /*other*/) {}

  T* allocate(std::size_t n) {
    void* memory = ::operator new(n * sizeof(T), kAlignment);
    prefer_huge_pages(memory, n * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* pointer, std::size_t /*n*/) { ::operator delete(pointer, kAlignment); }
  bool operator==(const CacheLineAllocator& /*other*/) const { return true; }
  bool operator!=(const CacheLineAllocator& /*other*/) const { return false; }
};

using AlignedDoubles = std::vector<double, CacheLineAllocator<double>>;

using RowArray = Eigen::Array<double, 1, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;
using Row = Eigen::Map<RowArray>;
using ConstRow = Eigen::Map<const RowArray>;

/// A row-major matrix in the kernels' layout: each row is padded with zeros.
/// Its storage only grows, so a workspace made of tables stops allocating once it is warm.
class Table {
 public:
  Table() = default;
  /// All zeros.
  Table(Index rows, Index cols) { resize(rows, cols); }
  explicit Table(const MatrixView& values) { assign(values); }

  /// Rows that remain keep their values if `cols` is unchanged. Other values are unspecified.
  void resize(Index rows, Index cols);
  void assign(const MatrixView& values);
  void set_zero(Index rows, Index cols);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index stride() const { return padded(cols_); }

  double* data(Index row = 0) { return values_.data() + row * stride(); }
  const double* data(Index row = 0) const { return values_.data() + row * stride(); }
  double& operator()(Index row, Index col) { return data(row)[col]; }
  double operator()(Index row, Index col) const { return data(row)[col]; }

  Row row(Index i = 0) { return {data(i), cols_}; }
  ConstRow row(Index i = 0) const { return {data(i), cols_}; }
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> matrix() {
    return {data(), rows_, cols_, Eigen::OuterStride<>(stride())};
  }
  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> matrix() const {
    return {data(), rows_, cols_, Eigen::OuterStride<>(stride())};
  }

  // The table from row `first` on, as each kind of kernel argument.
  simd::Rows out(Index first = 0) { return {data(first), stride()}; }
  simd::ConstRows in(Index first = 0) const { return {data(first), stride()}; }
  simd::Strided left(Index first = 0) const { return {data(first), stride(), 1}; }
  simd::Strided left_transposed(Index first = 0) const { return {data(first), 1, stride()}; }
  simd::Panels right(Index first = 0) const { return {data(first), stride(), simd::kPadding}; }

 private:
  AlignedDoubles values_;
  Index rows_ = 0;
  Index cols_ = 0;
};

inline double dot(const double* a, const double* b, Index n) {
  return simd::kernels().linear.dot(a, b, n);
}

inline double squared_norm(const double* a, Index n) { return dot(a, a, n); }

/// y += alpha * x
inline void axpy(double alpha, const double* x, double* y, Index n) {
  simd::kernels().linear.axpy(alpha, x, y, n);
}

/// out = a ∘ b, all padded.
inline void multiply_elements(const double* a, const double* b, double* out, Index n) {
  simd::kernels().linear.product(a, b, out, n);
}

/// out = Σ factors[i] · row i, over the first `count` rows. `out` is padded.
inline void combine_rows(const double* factors, const Table& table, Index count, double* out,
                         simd::Store store = simd::Store::kAssign) {
  simd::kernels().linear.multiply({factors, 0, 1}, table.right(), {out, 0}, 1, table.cols(), count,
                                  store);
}

/// out[i] = row i · x, for the first `count` rows. `x` is padded with zeros.
inline void dot_rows(const Table& table, Index count, const double* x, double* out) {
  simd::kernels().linear.multiply_transposed({x, 0}, table.in(), {out, 0}, 1, count, table.cols());
}

/// c = a aᵀ and c = aᵀ a, as symmetric matrices: only the lower triangle of blocks is written.
void row_products(const Table& a, Table& c);
void column_products(const Table& a, Table& c);

/// Copies the lower triangle of a square table onto the upper one.
void mirror_triangle(Table& table);

/// c = a b
void multiply(const Table& a, const Table& b, Table& c);
/// c = a bᵀ
void multiply_by_transpose(const Table& a, const Table& b, Table& c);
/// c = aᵀ b
void multiply_transpose_by(const Table& a, const Table& b, Table& c);

}  // namespace localdr
