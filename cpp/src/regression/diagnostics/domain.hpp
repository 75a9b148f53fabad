#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/engine/query_worker.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// What held-out training rows show about a local fit.
struct Domain {
  /// In scaled units.
  DomainLimits limits;
  Index most_iterations = 0;
  /// For each output, the size of ordinary errors in scaled units. Version 1 files have none.
  Vector error_scales;

  /// Makes the fit at the `tested` rows of the plan. A query must lie in this many `domains`, so
  /// each leaves out that much fewer ordinary rows.
  static Domain measure(Job& job, const FitSource& source, LocalFit fit, const Holdout& plan,
                        const std::vector<Index>& tested, Index domains);
  static Domain from(const Record& record, Index outputs);
  Record record() const;

  /// The first limit that a query exceeds, in plain words, or nothing.
  std::string_view fault(const Query& query, Index entry) const;
};

/// The values that the limits bound, for one entry of a query's estimates.
DomainLimits domain_values(const Query& query, Index entry);
DomainLimits in_users_units(const DomainLimits& values, const FitSource& source);

}  // namespace localdr
