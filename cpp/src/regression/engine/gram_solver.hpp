#pragma once

#include <optional>
#include <vector>

#include "models/gram_pca.hpp"
#include "regression/engine/estimates.hpp"
#include "regression/engine/local_products.hpp"
#include "regression/engine/product_cache.hpp"

namespace localdr {

/// The shortcut for wide data, from inner products. A query that it cannot answer to
/// about nine digits stays unsolved.
class GramSolver {
 public:
  /// With `euclidean`, the distances are in scaled units and give the query's inner products.
  GramSolver(const TrainingSet& set, const ProductCache& cache, Method method, bool euclidean)
      : set_(set), cache_(cache), method_(method), euclidean_(euclidean) {}

  /// Whether it has the method, and is the quicker way to it, given stored products or not.
  bool suits(const Request& request, Index neighbors, bool stored) const;

  /// Takes up the queries that `solve` calls will name by their `place`. `stored` is null, or has
  /// their numbers if they are stored rows.
  void start_block(const MatrixView& queries, const Index* stored);
  /// The block's `known` values for a `Searcher`, so that it and the fits share one product with
  /// the rows. Null unless the metric is Euclidean, and also where the fits can read that product
  /// from the distances instead.
  const Table* values_for_search();

  /// From the stored inner products among the query's neighbours.
  void solve_one(Query& query, const Request& request);
  /// The same where none are stored.
  void solve_afresh(Query& query, const Request& request);

  /// For PLS at queries that weigh all rows: each component of all of them is one matrix product.
  void solve_together(Query* queries, Index count, const Request& request);

 private:
  struct Fit {
    GramPls::Problem problem{};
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
  void split_block();
  void locate(const Query& query, Fit& fit);
  const double* products_with_all_rows(const Query& query, bool all_rows);
  void set_problem(const Query& query, bool all_rows, double rest_square, double mean_square,
                   double rounding, Fit& fit);
  // A fit on all rows has no copy of their coordinates, and reads those of the cache.
  const Table& leading_of(const Fit& fit) const {
    return fit.leading.rows() == fit.axes->rows() ? fit.leading : cache_.leading();
  }
  // `combine` turns `combinations_` of the neighbours into `products_`.
  template <class Combine>
  void fit_alone(const Table& gram, const Request& request, Query& query, Combine combine);
  template <class Model>
  void finish(const Model& model, const Fit& fit, const Request& request, Query& query) const;
  // An output's slopes and the reconstructed query are two combinations of the rows, at `row` and
  // the next.
  template <class Model>
  void write_combinations(Model& model, Fit& fit, const Query& query, Index entry, Index output,
                          Index row);
  void read_products(Fit& fit, Query& query, Index entry, Index output, Index row) const;

  const TrainingSet set_;
  const ProductCache& cache_;
  const Method method_;
  const bool euclidean_;
  // The block's queries, split as `Fit::point`, and the products of those with every stored row.
  // Each is found when it is first needed.
  std::optional<MatrixView> block_;
  const Index* stored_ = nullptr;
  Table points_;
  Table points_leading_;
  Table all_products_;
  Table search_values_;
  bool serves_search_ = false;
  LocalProducts local_;
  GramPca pca_;
  std::vector<Fit> fits_{1};
  std::vector<Fit*> active_;

  Table gram_;
  Table combinations_;
  Table products_;
};

}  // namespace localdr
