#pragma once

#include <algorithm>
#include <array>

#include "curves/geometry/polyline.hpp"
#include "io/record.hpp"

namespace localdr::curves {

/// Cubic B-splines on equal intervals of a range, continued as straight lines outside it.
class Basis {
 public:
  /// The four functions that are not zero at one place.
  struct Values {
    Index first;
    std::array<double, 4> of;
  };

  Basis() = default;
  Basis(Range range, Index intervals)
      : range_(range),
        intervals_(intervals),
        density_(range.span() > 0 ? static_cast<double>(intervals) / range.span() : 0) {}

  Range range() const { return range_; }
  Index intervals() const { return intervals_; }
  Index size() const { return intervals_ + 3; }

  Values at(double index) const {
    const double place = (index - range_.low) * density_;
    const double inside = std::min(static_cast<double>(intervals_), std::max(0.0, place));
    const Index first = std::min(static_cast<Index>(inside), intervals_ - 1);
    const double f = inside - static_cast<double>(first);
    const double g = 1 - f;
    constexpr double kSixth = 1.0 / 6;
    Values values{first,
                  {kSixth * g * g * g, 4 * kSixth - f * f * (1 - f / 2),
                   4 * kSixth - g * g * (1 - g / 2), kSixth * f * f * f}};
    if (place != inside) {
      const std::size_t falling = place < 0 ? 0 : 1;
      values.of[falling] -= (place - inside) / 2;
      values.of[falling + 2] += (place - inside) / 2;
    }
    return values;
  }

 private:
  Range range_;
  Index intervals_ = 1;
  double density_ = 0;
};

/// A smooth function from an index to points.
struct Spline {
  Basis basis;
  /// One row for each basis function.
  Table coefficients;
  /// The range of the index over which it stands for the data.
  Range domain;

  Table at(const VectorView& index) const;
  /// The same, at an index that is first clipped to the domain.
  Table clipped_at(const VectorView& index) const {
    return at(Vector(index.cwiseMax(domain.low).cwiseMin(domain.high)));
  }
  /// A polyline over the domain, with this many segments between the first knot and the last.
  Polyline trace(Index segments, bool closed) const;

  Record record() const;
  static Spline from(const Record& record, Index cols);
};

}  // namespace localdr::curves
