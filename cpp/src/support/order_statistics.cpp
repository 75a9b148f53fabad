#include "support/order_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "simd/kernels.hpp"

namespace localdr {

// Quickselect without a branch on the data, several times faster here than std::nth_element.
double OrderStatistics::smallest(const double* values, Index n, Index rank) {
  if (static_cast<Index>(buffer_.size()) < 2 * n) buffer_.resize(2 * n);
  double* below = buffer_.data();
  double* above = below + n;
  std::uint64_t state = 1;
  while (n > 1) {
    // Distances along a time series rise and fall, which defeats fixed pivot positions.
    const auto sample = [&] {
      state = state * 6364136223846793005U + 1442695040888963407U;
      return values[(state >> 32) * static_cast<std::uint64_t>(n) >> 32];
    };
    const double a = sample();
    const double b = sample();
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), sample()));
    const auto [n_below, n_above] = simd::kernels().neighbors.split(values, n, pivot, below, above);
    if (rank < n_below) {
      values = below;
      n = n_below;
    } else if (rank >= n - n_above) {
      values = above;
      rank -= n - n_above;
      n = n_above;
    } else {
      return pivot;
    }
  }
  return values[0];
}

double OrderStatistics::median(const double* values, Index n) {
  const double upper = smallest(values, n, n / 2);
  return n % 2 == 1 ? upper : (smallest(values, n, n / 2 - 1) + upper) / 2;
}

double quantile(const std::vector<double>& values, double share) {
  const auto n = static_cast<Index>(values.size());
  if (n == 0) return 0;
  const auto count = static_cast<Index>(std::ceil(share * static_cast<double>(n)));
  return OrderStatistics().smallest(values.data(), n, std::clamp<Index>(count, 1, n) - 1);
}

double point_where(const std::function<double(double)>& rising, double value, double high) {
  double low = 0;
  for (;;) {
    const double middle = (low + high) / 2;
    if (!(low < middle && middle < high)) return high;
    (rising(middle) < value ? low : high) = middle;
  }
}

double normal_multiple(double share) {
  return point_where([](double z) { return std::erf(z / std::sqrt(2.0)); }, share, 10);
}

}  // namespace localdr
