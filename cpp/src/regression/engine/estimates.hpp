#pragma once

#include <vector>

#include "regression/rows/training_set.hpp"

namespace localdr {

/// What to compute at each query.
struct Request {
  /// Component counts, rising. All come from one pass, except in factor analysis.
  std::vector<Index> counts;
  /// Also stop at this share of the input variance.
  double share = 1;
  /// Whether to find the slopes and Q.
  bool diagnostics = false;

  /// Every count from 1.
  static Request up_to(Index count);

  ComponentLimit limit() const { return {counts.back(), share}; }
};

/// The bare local results at one query, with one entry or row for each requested count.
struct Estimates {
  /// In the original units.
  Table predictions;
  /// The count after capping.
  std::vector<Index> components;
  std::vector<double> t2;
  /// In scaled units. `slopes` has a row for each count and output.
  std::vector<double> q_residuals;
  Table slopes;
  /// For each output, whether it varies among the neighbours.
  std::vector<char> varies;
  /// The most EM steps taken.
  Index iterations = 0;

  void resize(const Request& request, const TrainingSet& set);
};

/// One query on its way from search to result.
struct Query {
  /// In the original units.
  const double* x = nullptr;
  /// Its place in the block of queries that were searched for together.
  Index place = 0;
  Neighborhood neighborhood;
  Estimates estimates;
  bool solved = false;
};

/// Evaluates latent models at a query.
class Projector {
 public:
  explicit Projector(const TrainingSet& set) : set_(set) {}

  /// Call `project` again whenever the model has changed.
  void center(const double* x, const double* x_anchor, const double* x_mean);
  void project(const LatentModel& model);

  /// Fills in entry `i`. The outputs were centered at training row `anchor` plus `y_mean`.
  void estimate(const LatentModel& model, Index anchor, const double* y_mean,
                const Request& request, Index i, Estimates& out);

 private:
  const TrainingSet set_;
  Table centered_;
  Table scores_;
  Table sum_;
};

}  // namespace localdr
