#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/query_worker.hpp"

namespace localdr {

/// What leaving out training rows, one at a time, shows about a local model.
struct Domain {
  /// In working units.
  DomainLimits limits;
  Index most_iterations = 0;

  Domain() = default;
  /// `rows` are the training rows to leave out. `request` has one count.
  Domain(Job& job, const Library& library, const Locality& locality, Request request,
         const std::vector<Index>& rows);
  explicit Domain(Reader& reader);
  void write(Writer& writer) const;
};

/// Fills a `Diagnosis`. Threads may work on different rows at once.
class DiagnosisBuilder {
 public:
  DiagnosisBuilder(const Library& library, const Domain& domain, Index queries);

  /// Sums to add to, which start at zero. The slopes are in working units until `finish_row`.
  double* prediction(Index row) { return &result_.prediction(row, 0); }
  double* slopes(Index row);

  /// Records what entry `i` of the query's estimates says about the local model.
  void describe_row(Index row, const Query& query, Index i, double local_share);
  void finish_row(Index row, const double* x);

  Diagnosis take() { return std::move(result_); }

 private:
  DomainLimits in_users_units(const DomainLimits& values) const;

  const Library library_;
  const DomainLimits limits_;
  Diagnosis result_;
};

}  // namespace localdr
