#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "localdr/types.hpp"

namespace localdr {

/// An error is gross at this many times the size that was to be expected.
constexpr double kGrossError = 8;
/// Even without noise, errors count as this share of the output's standard deviation.
constexpr double kLeastErrorScale = 1e-3;
/// Few rows support a prediction far from the median, so errors there count as this share of that
/// distance. A slipped digit or a swapped sample is further off than that excuses.
constexpr double kShareOfLevel = 0.1;
/// Fewer rows cannot show what is ordinary.
constexpr Index kFewestScreened = 12;
/// A larger group is a batch or a campaign, whose rows are different samples.
constexpr Index kMostScans = 5;
/// The rows that may vouch for one, by their nearness in the inputs or in time.
constexpr Index kWitnesses = 10;

/// The size of error that other rows bear out: two of the nearest three, or any three, are at least
/// this far off on the same side. Mistakes strike rows one by one, and a real effect their
/// neighbours too. `others` are the errors of the witnesses, nearest first.
inline double borne_out(double error, std::vector<double> others) {
  for (double& other : others) other = error < 0 ? -other : other;
  const auto largest = [&](std::size_t rank, std::size_t among) {
    among = std::min(among, others.size());
    std::sort(others.begin(), others.begin() + static_cast<Index>(among), std::greater());
    return rank <= among ? std::max(others[rank - 1], 0.0) : 0;
  };
  const double by_nearest = largest(2, 3);
  return std::max(by_nearest, largest(3, others.size()));
}

}  // namespace localdr
