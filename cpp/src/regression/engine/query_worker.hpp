#pragma once

#include <functional>
#include <vector>

#include "neighbors/bounded_searcher.hpp"
#include "regression/engine/direct_solver.hpp"
#include "regression/engine/gram_solver.hpp"
#include "regression/engine/weighted_pls.hpp"
#include "support/job.hpp"

namespace localdr {

/// Which rows take part in a fit, and how much.
struct Locality {
  std::optional<Index> n_neighbors;
  Kernel kernel = Kernel::kTricube;
  /// A Gaussian's is in the metric's own units.
  std::optional<double> bandwidth;

  bool operator==(const Locality& other) const {
    return n_neighbors == other.n_neighbors && kernel == other.kernel &&
           bandwidth == other.bandwidth;
  }
};

/// That of `LWPLS` with defaults.
constexpr Locality kUsualLocality{100, Kernel::kTricube, {}};

/// One fit to make at each query.
struct LocalFit {
  Locality locality;
  Request request;
};

/// The shared, unchanging parts that local fits are made from.
struct FitSource {
  TrainingSet set;
  const NeighborIndex& index;
  const ProductCache& cache;
  ModelOptions model;
  /// If the queries are stored rows, their numbers. It saves their inner products.
  const Index* stored_queries = nullptr;
};

/// One thread's way from a block of queries to their local fits: search, weigh, solve.
/// Once its buffers have grown it allocates nothing.
class QueryWorker {
 public:
  /// `queries` and `filter` must outlive it. The filter must leave each query some row.
  QueryWorker(const FitSource& source, const MatrixView& queries, const RowFilter& filter);

  /// Starts on the queries from `begin` to before `end`. Later calls name one by its row in
  /// `queries`, and may ask for up to `n_neighbors`.
  void search(Index begin, Index end, Index n_neighbors);
  void weigh(Index row, const Locality& locality, Neighborhood& out);
  /// Calls `consume` with the row and the results of each query of the block.
  void solve(const LocalFit& fit, const std::function<void(Index, const Query&)>& consume);

 private:
  void find_neighbors(Index i, const Locality& locality, Neighborhood& out);
  void start_query(Index row, const Locality& locality, Query& query);
  void solve_from_moments(Index count, const Request& request);

  const FitSource source_;
  const MatrixView& points_;
  const RowFilter& filter_;
  Index begin_ = 0;
  Index end_ = 0;
  Index oldest_row_ = 0;
  BoundedSearcher searcher_;
  OrderStatistics order_;
  DirectSolver direct_;
  GramSolver gram_;
  WeightedPls moments_;
  Projector projector_;
  std::vector<Query> queries_;
};

/// Receives a query's row, the number of a fit, and the results.
using QueryConsumer = std::function<void(Index, Index, const Query&)>;

/// Makes every fit at every query, from one search, and reports one unit of progress a query.
/// Each of the job's threads calls `make_consumer` once. A result does not depend on its batch.
void solve_queries(Job& job, const FitSource& source, const std::vector<LocalFit>& fits,
                   const MatrixView& queries, const RowFilter& filter,
                   const std::function<QueryConsumer()>& make_consumer);

/// The same at stored rows.
void solve_rows(Job& job, FitSource source, const std::vector<LocalFit>& fits,
                const std::vector<Index>& rows, const RowFilter& filter,
                const std::function<QueryConsumer()>& make_consumer);

using NeighborConsumer = std::function<void(Index, Neighborhood&)>;

/// The same without the fits.
void weigh_queries(Job& job, const FitSource& source, const Locality& locality,
                   const MatrixView& queries, const RowFilter& filter,
                   const std::function<NeighborConsumer()>& make_consumer);

}  // namespace localdr
