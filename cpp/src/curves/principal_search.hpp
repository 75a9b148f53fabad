#pragma once

#include <optional>

#include "curves/principal_fit.hpp"

namespace localdr::curves {

/// Starts are tried on at most this many rows. Only the best one goes on to all rows.
constexpr Index kSampleRows = 2000;

struct PrincipalSearch {
  std::optional<double> df;
  bool closed = false;
  Stopping stopping{};
  /// Whether to try other starts than the first principal component.
  bool explore = true;
  /// If given, the only start.
  std::optional<Polyline> start;
};

PrincipalFit find_principal_curve(const Cloud& cloud, const PrincipalSearch& search, Job& job);

}  // namespace localdr::curves
