#pragma once

#include "regression/estimates.hpp"
#include "regression/linear_fit.hpp"

namespace localdr {

/// One thread's blend of local estimates with a global model, for queries that lie outside their
/// neighbours' range. Without a global model it passes the local estimates through.
class Fallback {
 public:
  /// The neighbours' own mean T² is k. A query is trusted up to twice their typical distance.
  static constexpr double kUsualTrust = 4;

  Fallback(const TrainingSet& set, const LinearFit* global, double trust = kUsualTrust)
      : set_(set), global_(global), trust_(trust) {}

  /// T² / k for entry `i`, or 0 if no output varies among the neighbours.
  static double remoteness(const Estimates& local, Index i);
  /// g = min(1, trust / remoteness)²
  static double local_share(double remoteness, double trust);
  double local_share(const Estimates& local, Index i) const;

  /// The blend for entry `i`.
  void predict(const Query& query, Index i, double* prediction);
  /// Adds `weight` times its slopes, in working units, one output after another.
  void add_slopes(const Query& query, Index i, double weight, double* slopes) const;

  /// Turns a bare model at the query into the blend.
  void blend(const Query& query, Index i, LocalModel& model);

 private:
  const TrainingSet& set_;
  const LinearFit* global_;
  const double trust_;
  std::vector<double> global_prediction_;
  Table workspace_;
};

}  // namespace localdr
