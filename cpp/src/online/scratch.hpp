#pragma once

#include <algorithm>

#include "online/limits.hpp"

namespace localdr::online {

/// One row on the stack, so that const calls neither allocate nor share a workspace.
class Scratch {
 public:
  /// Holds nothing until `resize`.
  Scratch() {}  // NOLINT(modernize-use-equals-default): `= default` would let `{}` zero it all
  explicit Scratch(Index size) { resize(size); }
  template <class Derived>
  explicit Scratch(const Eigen::ArrayBase<Derived>& values) : Scratch(values.size()) {
    row() = values;
  }

  /// Zeroes the padding. The values are unspecified.
  void resize(Index size) {
    size_ = size;
    std::fill_n(values_ + padded(std::max<Index>(size, 1)) - simd::kPadding, simd::kPadding, 0.0);
  }

  double* data() { return values_; }
  const double* data() const { return values_; }
  double& operator[](Index i) { return values_[i]; }
  double operator[](Index i) const { return values_[i]; }
  Row row() { return {values_, size_}; }
  ConstRow row() const { return {values_, size_}; }

 private:
  double values_[kMostColumns];
  Index size_ = 0;
};

}  // namespace localdr::online
