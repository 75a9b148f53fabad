#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/engine/query_worker.hpp"
#include "regression/holdout/plan.hpp"

namespace localdr {

/// What held-out training rows show about a local fit.
struct Domain {
  /// In scaled units.
  DomainLimits limits;
  Index most_iterations = 0;

  /// Makes the fit at the `tested` rows of the plan.
  static Domain measure(Job& job, const FitSource& source, LocalFit fit, const Holdout& plan,
                        const std::vector<Index>& tested);
  static Domain from(const Record& record);
  Record record() const;

  bool holds(const Query& query, Index entry) const;
};

/// The values that the limits bound, for one entry of a query's estimates.
DomainLimits domain_values(const Query& query, Index entry);
DomainLimits in_users_units(const DomainLimits& values, const FitSource& source);

}  // namespace localdr
