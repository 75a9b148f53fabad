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
  /// The `signal_axes` of the rows or their means, if those are known already.
  std::optional<Table> axes;
};

/// `means` are those of `sample_means`.
PrincipalFit find_principal_curve(const Cloud& cloud, const std::optional<Cloud>& means,
                                  const PrincipalSearch& search, Job& job);

}  // namespace localdr::curves
