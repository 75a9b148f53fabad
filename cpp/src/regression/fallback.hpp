#pragma once

#include "regression/estimates.hpp"
#include "regression/linear_fit.hpp"

namespace localdr {

/// One thread's blend of local estimates with a global model, for queries that lie outside their
/// neighbours' range. Without a global model it passes the local estimates through.
class Fallback {
 public:
  Fallback(const TrainingSet& set, const LinearFit* global) : set_(set), global_(global) {}

  /// g = min(1, 4k / T²)² for entry `i`, or 1 if no output varies among the neighbours.
  double local_share(const Estimates& local, Index i) const;

  /// Adds `weight` times the blend for entry `i`. `slopes` has the outputs' slopes one after
  /// another, in working units, or is null.
  void add(const Query& query, Index i, double weight, double* prediction,
           double* slopes = nullptr);

  /// Turns a bare model at the query into the blend.
  void blend(const Query& query, Index i, LocalModel& model);

 private:
  const TrainingSet& set_;
  const LinearFit* global_;
  std::vector<double> global_prediction_;
  Table workspace_;
};

}  // namespace localdr
