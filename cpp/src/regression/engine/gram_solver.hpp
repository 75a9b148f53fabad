#pragma once

#include <optional>
#include <vector>

#include "models/gram_pls.hpp"
#include "regression/engine/estimates.hpp"
#include "regression/engine/local_products.hpp"
#include "regression/engine/product_cache.hpp"

namespace localdr {

/// The PLS shortcut for wide data, from inner products. A query that it cannot answer to
/// about nine digits stays unsolved.
class GramSolver {
 public:
  /// With `euclidean`, the distances are in scaled units and give the query's inner products.
  GramSolver(const TrainingSet& set, const ProductCache& cache, bool euclidean)
      : set_(set), cache_(cache), euclidean_(euclidean) {}

  /// Takes up the queries that `solve` calls will name by their `place`.
  void start_block(const MatrixView& queries) {
    block_.emplace(queries);
    points_.resize(0, set_.inputs());
    all_products_.resize(0, 0);
  }

  /// From the stored inner products among the query's neighbours.
  void solve_one(Query& query, const Request& request);
  /// The same where none are stored.
  void solve_afresh(Query& query, const Request& request);

  /// For queries that weigh all rows: each component of all of them is one matrix product.
  void solve_together(Query* queries, Index count, const Request& request);

 private:
  struct Fit {
    GramPls pls;
    const Table* axes = nullptr;
    // The query less its part along those leading axes, and that part.
    const double* point = nullptr;
    Table point_leading;
    Table leading;  // of the neighbours
    Table leading_slopes;
    Table weights;
    Table y;
    Table query_products;
    Index anchor = 0;
  };

  void start(const Query& query, bool all_rows, Fit& fit);
  void locate(const Query& query, Fit& fit);
  const double* products_with_all_rows(const Query& query, bool all_rows);
  void start_pls(const Query& query, bool all_rows, double rest_square, double mean_square,
                 double rounding, Fit& fit);
  // A fit on all rows has no copy of their coordinates, and reads those of the cache.
  const Table& leading_of(const Fit& fit) const {
    return fit.leading.rows() == fit.axes->rows() ? fit.leading : cache_.leading();
  }
  void fit_alone(const Table& gram, const Request& request, Query& query);
  void finish(const Fit& fit, const Request& request, Query& query) const;
  // An output's slopes and the reconstructed query are two combinations of the rows, at `row` and
  // the next.
  void write_combinations(Fit& fit, const Query& query, Index entry, Index output, Index row);
  void read_products(Fit& fit, Query& query, Index entry, Index output, Index row) const;
  template <class Combine>
  void describe_alone(Query& query, Combine combine);

  const TrainingSet set_;
  const ProductCache& cache_;
  const bool euclidean_;
  // The block's queries, split as `Fit::point`, and the products of those with every stored row.
  // Each is found when it is first needed.
  std::optional<MatrixView> block_;
  Table points_;
  Table points_leading_;
  Table all_products_;
  LocalProducts local_;
  std::vector<Fit> fits_{1};
  std::vector<Fit*> active_;

  Table gram_;
  Table combinations_;
  Table products_;
};

}  // namespace localdr
