#pragma once

// The sizes and magnitudes within which the incremental learner's arithmetic is safe.

#include <cmath>

#include "linalg/table.hpp"

namespace localdr::online {

/// The most inputs, and the most outputs. It bounds the stack that a prediction uses.
constexpr Index kMostColumns = 256;
/// Within these, a slope times a difference of inputs cannot overflow.
constexpr double kLargestSample = 1e75;
constexpr double kSmallestScale = 1e-75;
/// Within these, no weighted sum of squared samples overflows, and no weight is lost to underflow.
constexpr double kLargestWeight = 1e30;
constexpr double kNegligibleWeight = 1e-30;
/// This exceeds any squared difference of two samples. It keeps the square of a wild error finite.
constexpr double kLargestError = 1e3 * kLargestSample * kLargestSample;
/// After this many half-lives nothing is left that matters, and more would underflow.
constexpr double kMostHalfLives = 64;

/// Zeroes the values below `negligible`, before decay makes them subnormal and slow. The default
/// suits those that are not squared later.
inline void flush(Table& table, double negligible = 1e-250) {
  Row values(table.data(), table.rows() * table.stride());
  values = (values.abs() < negligible).select(0.0, values);
}

/// Sets column j of a standard deviation and of its inverse. Both are 0 if it has not varied.
inline void set_scale(Index j, double variance, Table& scale, Table& inverse) {
  const double deviation = std::sqrt(variance);
  const bool varied = deviation >= kSmallestScale;
  scale(0, j) = varied ? deviation : 0;
  inverse(0, j) = varied ? 1 / deviation : 0;
}

}  // namespace localdr::online
