#pragma once

#include <vector>

#include "models/gram_pls.hpp"
#include "regression/engine/estimates.hpp"
#include "regression/engine/product_cache.hpp"

namespace localdr {

/// The PLS shortcut for wide data, from stored inner products. A query that it cannot answer to
/// about nine digits stays unsolved.
class GramSolver {
 public:
  /// With `euclidean`, the distances are in scaled units and give the query's inner products.
  GramSolver(const TrainingSet& set, const ProductCache& cache, bool euclidean)
      : set_(set), cache_(cache), euclidean_(euclidean) {}

  /// From the inner products among the query's neighbours.
  void solve_one(Query& query, const Request& request);

  /// For queries that weigh all rows: each component of all of them is one matrix product.
  void solve_together(Query* queries, Index count, const Request& request);

 private:
  struct Fit {
    GramPls pls;
    Table point;
    Table vectors;  // weights, y and the query's inner products
    Index anchor = 0;
  };

  void start(const Query& query, bool all_rows, Fit& fit) const;
  void finish(const Fit& fit, const Request& request, Query& query) const;
  // The slopes and the reconstructed query are two combinations of the rows, at `row` and the next.
  void write_combinations(Fit& fit, const Query& query, Index entry, Index row);
  void read_products(const Fit& fit, Query& query, Index entry, Index row) const;

  const TrainingSet set_;
  const ProductCache& cache_;
  const bool euclidean_;
  std::vector<Fit> fits_;
  std::vector<Fit*> active_;

  Table gram_;
  Table combinations_;
  Table products_;
};

}  // namespace localdr
