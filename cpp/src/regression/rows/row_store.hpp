#pragma once

#include <vector>

#include "linalg/table.hpp"
#include "support/huge_pages.hpp"

namespace localdr {

/// Rows that are kept, and can grow. Unlike a table's they have no padding between them, but each
/// is readable as far as the kernels' padding reaches.
class RowStore {
 public:
  explicit RowStore(Index cols = 0, Index capacity = 0) : cols_(cols) {
    values_.reserve(capacity * cols + simd::kPadding);
  }
  explicit RowStore(const MatrixView& rows) : RowStore(rows.cols(), rows.rows()) { append(rows); }

  void append(const double* values) {
    values_.resize((rows_ + 1) * cols_ + simd::kPadding);
    std::copy_n(values, cols_, row(rows_++));
  }
  void append(const MatrixView& rows) {
    for (Index i = 0; i < rows.rows(); ++i) append(rows.data() + i * rows.outerStride());
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  double* row(Index i) { return values_.data() + i * cols_; }
  const double* row(Index i) const { return values_.data() + i * cols_; }
  /// The rows from `first` on.
  Eigen::Map<const Matrix> matrix(Index first = 0) const {
    return {row(first), rows_ - first, cols_};
  }
  Matrix select(const std::vector<Index>& rows) const {
    Matrix chosen(rows.size(), cols_);
    prefer_huge_pages(chosen.data(), chosen.size() * sizeof(double));
    for (Index i = 0; i < chosen.rows(); ++i) chosen.row(i) = matrix().row(rows[i]);
    return chosen;
  }

 private:
  Index rows_ = 0;
  Index cols_;
  std::vector<double> values_;
};

}  // namespace localdr
