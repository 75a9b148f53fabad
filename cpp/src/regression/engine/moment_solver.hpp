#pragma once

#include <vector>

#include "models/moment_pls.hpp"
#include "regression/engine/estimates.hpp"
#include "regression/engine/product_cache.hpp"

namespace localdr {

/// The PLS shortcut for queries that weigh all rows of tall data. All the queries share each matrix
/// product. A query that it cannot answer to about nine digits stays unsolved.
class MomentSolver {
 public:
  MomentSolver(const TrainingSet& set, const ProductCache& cache)
      : set_(set), cache_(cache), projector_(set) {}

  void solve_together(Query* queries, Index count, const Request& request);

 private:
  struct Fit {
    MomentPls pls;
    Table cross;
    Table y_mean;
    double y_variance = 0;
    Index anchor = 0;
  };

  void start(Query* queries, Index count, const Request& request);
  void find_cross_covariances(Query* queries, Index count, Index output);
  void multiply_by_covariances();
  void solve_from_covariances(Index count, Index components);
  void solve_from_products(Index count, Index components);

  const TrainingSet set_;
  const ProductCache& cache_;
  std::vector<Fit> fits_;
  std::vector<Index> active_;
  // One row a query.
  Table weights_;
  Table means_;
  Table rotations_;
  Table scores_;
  Table products_;
  Table pairs_;
  Projector projector_;
};

}  // namespace localdr
