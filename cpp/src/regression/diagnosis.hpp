#pragma once

#include "localdr/diagnostics.hpp"
#include "regression/query_worker.hpp"

namespace localdr {

/// What held-out training rows show about a local model.
struct Domain {
  /// In working units.
  DomainLimits limits;
  Index most_iterations = 0;

  Domain() = default;
  explicit Domain(Reader& reader);
  void write(Writer& writer) const;
};

/// Collects the values that a `Domain` comes from.
class DomainSample {
 public:
  /// `request` has one count. `left_out` is as for `solve_queries`.
  void add(Job& job, const Library& library, const Locality& locality, Request request,
           const MatrixView& queries, const Index* left_out = nullptr);
  Domain domain(const TrainingSet& set) const;

 private:
  std::vector<double> t2_;
  std::vector<double> q_residuals_;
  std::vector<double> distances_;
  std::vector<Index> iterations_;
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
