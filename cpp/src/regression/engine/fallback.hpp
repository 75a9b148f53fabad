#pragma once

#include "regression/engine/estimates.hpp"
#include "regression/engine/linear_fit.hpp"

namespace localdr {

/// What a local model leans on where a query lies outside its neighbours' range.
struct FallbackRule {
  /// The neighbours' own remoteness averages 1, so this is twice their typical distance.
  static constexpr double kUsualLimit = 4;

  LinearFit global;
  /// Up to this remoteness the local model stands alone.
  double remoteness_limit = kUsualLimit;
  /// Whether the global model is moved to pass through neighbours that are too few to have a range.
  bool anchored = true;

  static FallbackRule from(const Record& record, const TrainingSet& set);
  Record record() const;
};

/// T² / k for entry `i`, or 0 if no output varies among the neighbours.
double remoteness(const Estimates& local, Index i);
/// g = min(1, limit / remoteness)²
double local_share(double remoteness, double limit);

/// The columns that are constant among the neighbours, such as a set point. Only the global model
/// knows their slopes.
void find_flat_columns(const TrainingSet& set, const Neighborhood& nearby,
                       std::vector<Index>& columns);

/// One thread's blend of local estimates with a global model. Without a rule it passes the local
/// estimates through.
class Fallback {
 public:
  Fallback(const TrainingSet& set, const std::optional<FallbackRule>& rule)
      : set_(set), rule_(rule ? &*rule : nullptr) {}

  /// Takes up a solved query, which must outlive the calls below.
  void start(const Query& query);
  double share(Index i) const;
  /// The blend for entry `i`, and its slopes in scaled units with one row an output.
  void predict(Index i, double* prediction);
  void slopes(Index i, Table& out) const;

 private:
  void predict_globally(Index i);

  const TrainingSet set_;
  const FallbackRule* rule_;
  const Query* query_ = nullptr;
  // The global slopes of the flat columns add `borrowed_` to each output.
  std::vector<Index> flat_columns_;
  std::vector<double> borrowed_;
  std::vector<double> global_prediction_;
  std::vector<double> at_neighbor_;
  Table workspace_;
};

}  // namespace localdr
