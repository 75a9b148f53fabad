#pragma once

#include <algorithm>
#include <cmath>

namespace localdr {

/// The scale on which an output's errors are most alike: y itself, or for one that is never
/// negative and whose noise grows with it, its square root or its logarithm (Box and Cox). Values
/// are in multiples of `unit`, so that the slope is 1 there.
struct ErrorScale {
  bool is_linear() const { return power == 1; }
  double floored(double y) const { return std::max(y, floor) / unit; }

  /// How much faster than y the scale changes there.
  double slope(double y) const { return is_linear() ? 1 : std::pow(floored(y), power - 1); }
  /// a − b on a scale that is not the linear one, in y's units as they are at `unit`.
  double difference(double a, double b) const {
    return unit * (power == 0
                       ? std::log(floored(a) / floored(b))
                       : (std::pow(floored(a), power) - std::pow(floored(b), power)) / power);
  }
  /// The value that lies a step from y on this scale, and not below 0 unless y is. The step is in
  /// y's units, as they are at y.
  double step_from(double y, double step) const {
    // Beyond this multiple of y, a step up goes on linearly. No errors have shown more.
    constexpr double kLongestStep = 2;
    if (is_linear()) return std::max(y + step, std::min(y, 0.0));
    const double start = std::max(y, floor);
    const double share = std::min(step / start, kLongestStep);
    const double factor =
        power == 0 ? std::exp(share) : std::pow(std::max(1 + power * share, 0.0), 1 / power);
    if (step >= 0) return y + start * (factor - 1) + factor * (step - share * start);
    return start * factor > floor ? start * factor : std::min(y, 0.0);
  }

  /// 1, ½, or 0 for the logarithm.
  double power = 1;
  /// Smaller values count as this positive one.
  double floor = 0;
  double unit = 1;
};

}  // namespace localdr
