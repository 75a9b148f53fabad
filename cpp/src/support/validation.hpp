#pragma once

#include <sstream>
#include <stdexcept>

#include "localdr/types.hpp"

namespace localdr {

/// Throws std::invalid_argument with the parts as its message.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) refuse(parts...);
}

/// The largest magnitude in training data. Sums of differences stay finite below it.
constexpr double kLargestValue = 1e290;

/// Names the row and column of the first NaN or infinity.
void require_finite(const MatrixView& values, const char* name);

/// Whether NaN may mark a missing value.
enum class Gaps { kRefused, kAllowed };

/// At least one row and one column, and every value finite and within kLargestValue.
void require_training_data(const MatrixView& values, const char* name, Gaps gaps = Gaps::kRefused);

void require_same_rows(const MatrixView& x, const MatrixView& y);

/// At least one row, `cols` columns, and every value finite.
void require_queries(const MatrixView& values, Index cols, const char* name,
                     Gaps gaps = Gaps::kRefused);

/// Checks one weight a row: finite, not negative, not all zero. Empty stands for all ones.
Vector checked_weights(const VectorView& weights, Index rows, const char* name);

}  // namespace localdr
