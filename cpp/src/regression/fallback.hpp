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

  /// Takes up a solved query, which must outlive the calls below.
  void start(const Query& query);
  /// The blend for entry `i`.
  void predict(Index i, double* prediction);
  /// Adds `weight` times its slopes, in working units, one output after another.
  void add_slopes(Index i, double weight, double* slopes) const;
  /// Turns a bare model at the query into the blend.
  void blend(Index i, LocalModel& model);

 private:
  void find_flat_columns();

  const TrainingSet& set_;
  const LinearFit* global_;
  const double trust_;
  const Query* query_ = nullptr;
  // Columns that are constant among the neighbours, such as a set point. Only the global model
  // knows their slopes, which add `borrowed_` to each output.
  std::vector<Index> flat_columns_;
  std::vector<double> borrowed_;
  std::vector<double> global_prediction_;
  bool global_is_known_ = false;
  Table workspace_;
};

}  // namespace localdr
