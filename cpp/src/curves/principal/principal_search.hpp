#pragma once

#include <optional>

#include "curves/principal/principal_fit.hpp"

namespace localdr::curves {

struct PrincipalSearch {
  std::optional<double> df;
  bool closed = false;
  Stopping stopping{};
  /// Whether to try other starts than the first principal component.
  bool explore = true;
  /// If given, the only start.
  std::optional<Polyline> initial_curve;
  /// A point, as one row, at which an open curve should begin if the data allows.
  std::optional<Table> beginning;
};

PrincipalFit find_principal_curve(const Cloud& cloud, const PrincipalSearch& search, Job& job);

}  // namespace localdr::curves
