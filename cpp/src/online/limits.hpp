#pragma once

// The sizes and magnitudes within which the incremental learner's arithmetic is safe.

#include "localdr/types.hpp"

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

}  // namespace localdr::online
