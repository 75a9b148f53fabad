#pragma once

#include <functional>
#include <vector>

#include "neighbors/searcher.hpp"
#include "regression/direct_solver.hpp"
#include "regression/gram_solver.hpp"
#include "regression/moment_solver.hpp"
#include "support/job.hpp"

namespace localdr {

/// Which rows take part in a fit, and how much.
struct Locality {
  std::optional<Index> n_neighbors;
  Kernel kernel = Kernel::kTricube;
  /// A Gaussian's is in the metric's own units.
  std::optional<double> bandwidth;
};

/// The shared, unchanging parts that local fits are made from.
struct Library {
  const TrainingSet& set;
  const NeighborIndex& index;
  const ProductCache& cache;
  ModelOptions model;
};

/// One thread's way from a block of queries to their local fits: search, weigh, solve.
/// Once its buffers have grown it allocates nothing.
class QueryWorker {
 public:
  using Consumer = std::function<void(Index, const Query&)>;

  explicit QueryWorker(const Library& library);

  /// `left_out`, if given, names for each query a training row to do without.
  /// Both arrays must outlive the calls below, which may ask for up to `n_neighbors`.
  void search(const MatrixView& queries, std::optional<Index> n_neighbors,
              const Index* left_out = nullptr);

  void weigh(Index i, const Locality& locality, Neighborhood& out);

  /// Calls `consume` with each query's place in the block and its results.
  void solve(const Locality& locality, const Request& request, const Consumer& consume);

  /// The whole bare model at query `i`, with its estimates in `query`.
  LocalModel describe(Index i, const Locality& locality, const Request& request, Query& query);

 private:
  void start_query(Index i, const Locality& locality, Query& query);

  const Library library_;
  Searcher searcher_;
  OrderStatistics order_;
  DirectSolver direct_;
  GramSolver gram_;
  MomentSolver moments_;
  std::vector<const double*> points_;
  const Index* left_out_ = nullptr;
  std::vector<Query> queries_;
};

/// How to split a batch between workers. A query's result does not depend on its block.
struct BlockPlan {
  BlockPlan(const Library& library, const Locality& locality, Index components, Index queries,
            int threads);

  Index queries_per_block;
  /// As many as fit in memory.
  Index most_workers;
};

/// Solves every query on the job's threads, and reports one unit of progress for each.
/// Each thread calls `make_consumer` once, and the result with each query's row and results.
void solve_queries(Job& job, const Library& library, const Locality& locality,
                   const Request& request, const MatrixView& queries,
                   const std::function<QueryWorker::Consumer()>& make_consumer,
                   const Index* left_out = nullptr);

}  // namespace localdr
