#include "regression/query_worker.hpp"

#include <algorithm>

#include "neighbors/kernel_weights.hpp"

namespace localdr {

QueryWorker::QueryWorker(const Library& library)
    : library_(library),
      searcher_(library.index),
      direct_(library.set, library.model),
      gram_(library.set, library.cache, library.index.embedding().is_euclidean()),
      moments_(library.set, library.cache),
      queries_(1) {}

void QueryWorker::search(const MatrixView& queries, std::optional<Index> n_neighbors,
                         const Index* left_out) {
  const Index n = library_.index.live_rows();
  left_out_ = left_out;
  points_.resize(queries.rows());
  for (Index i = 0; i < queries.rows(); ++i) points_[i] = queries.row(i).data();
  searcher_.start(queries, std::min(n_neighbors.value_or(n), n) + (left_out ? 1 : 0));
}

void QueryWorker::weigh(Index i, const Locality& locality, Neighborhood& out) {
  searcher_.neighbors(i, out);
  if (left_out_) out.remove(left_out_[i]);
  if (locality.n_neighbors) out.keep_nearest(*locality.n_neighbors, order_);
  std::optional<double> bandwidth = locality.bandwidth;
  if (bandwidth && locality.kernel == Kernel::kGaussian)
    *bandwidth /= library_.index.embedding().unit();
  set_kernel_weights(locality.kernel, bandwidth, out, order_);
  library_.set.finish_weights(out);
}

void QueryWorker::start_query(Index i, const Locality& locality, Query& query) {
  query.x = points_[i];
  query.solved = false;
  weigh(i, locality, query.neighborhood);
}

void QueryWorker::solve(const Locality& locality, const Request& request, const Consumer& consume) {
  const auto count = static_cast<Index>(points_.size());
  const Index n = library_.index.live_rows();
  const Shortcut shortcut =
      request.share < 1 ? Shortcut::kNone : library_.cache.shortcut(locality.n_neighbors);
  const bool together = shortcut != Shortcut::kNone && locality.n_neighbors.value_or(n) >= n;
  if (together) {
    if (static_cast<Index>(queries_.size()) < count) queries_.resize(count);
    for (Index i = 0; i < count; ++i) start_query(i, locality, queries_[i]);
    shortcut == Shortcut::kGram ? gram_.solve_together(queries_.data(), count, request)
                                : moments_.solve_together(queries_.data(), count, request);
  }
  for (Index i = 0; i < count; ++i) {
    Query& query = queries_[together ? i : 0];
    if (!together) {
      start_query(i, locality, query);
      if (shortcut == Shortcut::kGram) gram_.solve_one(query, request);
    }
    if (!query.solved) {
      direct_.solve(query, request);
      checkpoint();
    }
    consume(i, query);
  }
}

LocalModel QueryWorker::describe(Index i, const Locality& locality, const Request& request,
                                 Query& query) {
  start_query(i, locality, query);
  direct_.solve(query, request);
  return direct_.describe(query.neighborhood);
}

BlockPlan::BlockPlan(const Library& library, const Locality& locality, Index components,
                     Index queries, int threads) {
  constexpr Index kTile = 6;  // the product kernel's height
  constexpr Index kValuesInCache = 1 << 20;
  constexpr Index kBlockValues = 2'000'000;   // 16 MB a worker for a block's distances and weights
  constexpr Index kSpareValues = 12'000'000;  // all workers take the data's size and 96 MB more
  constexpr Index kBlocksPerThread = 8;       // so that the threads finish together

  const Index n = library.set.rows.size();
  const Index p = padded(library.set.inputs() + library.set.outputs());
  const Index m = std::min(locality.n_neighbors.value_or(n), n);
  // Data that must come from main memory should serve more queries on each pass.
  const Index efficient = n * p > kValuesInCache ? 16 * kTile : 4 * kTile;
  const Index per_query =
      6 * m + 3 * p + (m == n ? 3 * std::min({components, p, n}) * std::min(p * 2, n) : 0);
  const Index fair =
      threads == 1 ? queries : queries / (kBlocksPerThread * threads) / kTile * kTile;
  queries_per_block =
      std::clamp<Index>(kBlockValues / per_query, 1, std::clamp(fair, kTile, efficient));

  const Index copies =
      library.model.method == Method::kPls || library.model.method == Method::kPcr ? 1 : 2;
  most_workers =
      (n * library.set.inputs() + kSpareValues) / (copies * m * p + queries_per_block * per_query);
}

void solve_queries(Job& job, const Library& library, const Locality& locality,
                   const Request& request, const MatrixView& queries,
                   const std::function<QueryWorker::Consumer()>& make_consumer,
                   const Index* left_out) {
  const BlockPlan plan(library, locality, request.counts.back(), queries.rows(), job.threads());
  const auto make_worker = [&] {
    return [&, worker = QueryWorker(library), consume = make_consumer()](Index begin,
                                                                         Index end) mutable {
      worker.search(queries.middleRows(begin, end - begin), locality.n_neighbors,
                    left_out ? left_out + begin : nullptr);
      worker.solve(locality, request,
                   [&consume, begin](Index i, const Query& query) { consume(begin + i, query); });
      job.advance(end - begin);
    };
  };
  parallel_for(job, queries.rows(), plan.queries_per_block, make_worker, plan.most_workers);
}

}  // namespace localdr
