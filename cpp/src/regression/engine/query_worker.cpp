#include "regression/engine/query_worker.hpp"

#include <algorithm>

#include "neighbors/kernel_weights.hpp"

namespace localdr {
namespace {

// How to split a batch between workers.
struct BlockPlan {
  Index queries_per_block;
  // As many as fit in memory.
  Index most_workers;
};

// The values that a worker holds for each query of its block.
Index values_per_query(Index rows, Index width, Index neighbors, Index components) {
  // A shortlist keeps a value and a position for twice the neighbours; then distances and weights.
  constexpr Index kListsOfNeighbors = 6;
  // The query in the metric, as a factor of the search's product, and in scaled units.
  constexpr Index kCopiesOfQuery = 3;
  // When all rows take part, each query keeps a model: its rotations, loadings and directions.
  constexpr Index kTablesOfModel = 3;
  const Index model =
      kTablesOfModel * std::min({components, width, rows}) * std::min(2 * width, rows);
  return kListsOfNeighbors * neighbors + kCopiesOfQuery * width + (neighbors == rows ? model : 0);
}

BlockPlan plan_blocks(const FitSource& source, Index neighbors, Index components, Index queries,
                      int threads) {
  constexpr Index kTile = 6;  // the product kernel's height
  constexpr Index kValuesForEachTile = 1 << 16;
  constexpr Index kBlockValues = 2'000'000;   // 16 MB a worker for a block's distances and weights
  constexpr Index kSpareValues = 12'000'000;  // all workers take the data's size and 96 MB more
  constexpr Index kBlocksPerThread = 8;       // so that the threads finish together

  const Index rows = source.index.size();
  const Index width = padded(source.set.inputs() + source.set.outputs());
  const Index per_query = values_per_query(rows, width, neighbors, components);
  // Data that must come from main memory should serve more queries on each pass.
  const Index efficient = kTile * std::clamp<Index>(rows * width / kValuesForEachTile, 4, 64);
  const Index fair = threads == 1 || SharedLoop::running
                         ? queries
                         : queries / (kBlocksPerThread * threads) / kTile * kTile;
  const Index block =
      std::clamp<Index>(kBlockValues / per_query, 1, std::clamp(fair, kTile, efficient));
  const Index per_worker =
      traits_of(source.model.method).block_copies * neighbors * width + block * per_query;
  return {block, (rows * source.set.inputs() + kSpareValues) / per_worker};
}

Index neighbors_of(const FitSource& source, const Locality& locality) {
  return std::min(locality.n_neighbors.value_or(source.index.size()), source.index.size());
}

}  // namespace

QueryWorker::QueryWorker(const FitSource& source, const MatrixView& queries,
                         const RowFilter& filter)
    : source_(source),
      points_(queries),
      filter_(filter),
      searcher_(source.index, source.set.x.matrix()),
      direct_(source.set, source.model),
      gram_(source.set, source.cache, source.model.method, source.index.embedding().is_euclidean()),
      moments_(source.set, source.cache.rows()),
      projector_(source.set),
      queries_(1) {}

void QueryWorker::search(Index begin, Index end, Index n_neighbors) {
  begin_ = begin;
  end_ = end;
  const Targets& targets = source_.set.targets;
  RowFilter admits;
  if (filter_ || !targets.all_present() ||
      (targets.memory() && n_neighbors < source_.index.size())) {
    admits = [this](Index i, Index row) {
      return row >= oldest_row_ && source_.set.targets.present(row) &&
             (!filter_ || filter_(begin_ + i, row));
    };
  }
  const MatrixView block = points_.middleRows(begin, end - begin);
  gram_.start_block(block, source_.stored_queries ? source_.stored_queries + begin : nullptr);
  const bool scans = source_.index.tree().size() == 0;
  searcher_.start(block, n_neighbors, admits, scans ? gram_.values_for_search() : nullptr);
}

// Beside the newest neighbour, much older rows have no weight, so they give up their places. A
// region that was last visited long ago keeps its rows, since none of them is newer.
void QueryWorker::find_neighbors(Index i, const Locality& locality, Neighborhood& out) {
  searcher_.neighbors(i, out);
  if (!locality.n_neighbors) return;
  out.keep_nearest(*locality.n_neighbors, order_);
  const std::optional<Index> memory = source_.set.targets.memory();
  while (memory) {
    const Index span = std::max(*memory, neighbors_of(source_, locality));
    const auto [oldest, newest] = std::minmax_element(out.rows.begin(), out.rows.end());
    // A little slack saves most second and third searches.
    if (*newest - *oldest <= span + span / 4) break;
    oldest_row_ = *newest - span;
    searcher_.repeat(i);
    searcher_.neighbors(i, out);
    out.keep_nearest(*locality.n_neighbors, order_);
  }
  oldest_row_ = 0;
}

void QueryWorker::weigh(Index row, const Locality& locality, Neighborhood& out) {
  find_neighbors(row - begin_, locality, out);
  std::optional<double> bandwidth = locality.bandwidth;
  if (bandwidth && locality.kernel == Kernel::kGaussian)
    *bandwidth /= source_.index.embedding().unit();
  set_kernel_weights(locality.kernel, bandwidth, out, order_);
  source_.set.targets.finish_weights(out);
}

void QueryWorker::start_query(Index row, const Locality& locality, Query& query) {
  query.x = points_.row(row).data();
  query.place = row - begin_;
  query.solved = false;
  weigh(row, locality, query.neighborhood);
}

void QueryWorker::solve_from_moments(Index count, const Request& request) {
  moments_.resize(count);
  for (Index i = 0; i < count; ++i) moments_.weigh(i, queries_[i].neighborhood);
  moments_.solve(request.counts.back());
  for (Index i = 0; i < count; ++i) {
    const WeightedPls::Fit& fit = moments_[i];
    if (!fit.pls.trusted()) continue;
    Estimates& out = queries_[i].estimates;
    out.resize(request, source_.set);
    out.varies = fit.varies;
    projector_.center(queries_[i].x, source_.set.x_scaling.origin().data(),
                      moments_.mean(i).data());
    projector_.project(fit.pls.model());
    for (Index entry = 0; entry < out.predictions.rows(); ++entry)
      projector_.estimate(fit.pls.model(), fit.anchor, fit.y_mean.data(), request, entry, out);
    queries_[i].solved = true;
  }
}

void QueryWorker::solve(const LocalFit& fit,
                        const std::function<void(Index, const Query&)>& consume) {
  const auto& [locality, request] = fit;
  const Index count = end_ - begin_;
  const TrainingSet& set = source_.set;
  const Shortcut shortcut = source_.cache.shortcut(set.outputs(), locality.n_neighbors);
  const bool stored = shortcut == Shortcut::kGram;
  const bool together = request.share >= 1 && traits_of(source_.model.method).follows_y &&
                        shortcut != Shortcut::kNone &&
                        neighbors_of(source_, locality) == source_.index.size();
  if (together) {
    if (size_of(queries_) < count) queries_.resize(count);
    for (Index i = 0; i < count; ++i) start_query(begin_ + i, locality, queries_[i]);
    if (shortcut == Shortcut::kGram) gram_.solve_together(queries_.data(), count, request);
    if (shortcut == Shortcut::kMoments) solve_from_moments(count, request);
  }
  for (Index i = 0; i < count; ++i) {
    Query& query = queries_[together ? i : 0];
    if (!together) {
      start_query(begin_ + i, locality, query);
      if (gram_.suits(request, query.neighborhood.size(), stored))
        stored ? gram_.solve_one(query, request) : gram_.solve_afresh(query, request);
    }
    if (!query.solved) {
      direct_.solve(query, request);
      checkpoint();
    }
    consume(begin_ + i, query);
  }
}

void solve_queries(Job& job, const FitSource& source, const std::vector<LocalFit>& fits,
                   const MatrixView& queries, const RowFilter& filter,
                   const std::function<QueryConsumer()>& make_consumer) {
  Index neighbors = 1;
  Index components = 1;
  for (const LocalFit& fit : fits) {
    neighbors = std::max(neighbors, neighbors_of(source, fit.locality));
    components = std::max(components, fit.request.counts.back());
  }
  const BlockPlan plan = plan_blocks(source, neighbors, components, queries.rows(), job.threads());
  const auto make_worker = [&] {
    return [&, worker = QueryWorker(source, queries, filter), consume = make_consumer()](
               Index begin, Index end) mutable {
      worker.search(begin, end, neighbors);
      for (Index f = 0; f < size_of(fits); ++f) {
        worker.solve(fits[f],
                     [&consume, f](Index row, const Query& query) { consume(row, f, query); });
      }
      job.advance(end - begin);
    };
  };
  parallel_for(job, queries.rows(), plan.queries_per_block, make_worker, plan.most_workers);
}

void solve_rows(Job& job, FitSource source, const std::vector<LocalFit>& fits,
                const std::vector<Index>& rows, const RowFilter& filter,
                const std::function<QueryConsumer()>& make_consumer) {
  source.stored_queries = rows.data();
  solve_queries(job, source, fits, source.set.x.select(rows), filter, make_consumer);
}

void weigh_queries(Job& job, const FitSource& source, const Locality& locality,
                   const MatrixView& queries, const RowFilter& filter,
                   const std::function<NeighborConsumer()>& make_consumer) {
  const BlockPlan plan =
      plan_blocks(source, neighbors_of(source, locality), 0, queries.rows(), job.threads());
  const auto make_worker = [&] {
    return [&, worker = QueryWorker(source, queries, filter), found = Neighborhood(),
            consume = make_consumer()](Index begin, Index end) mutable {
      worker.search(begin, end, neighbors_of(source, locality));
      for (Index row = begin; row < end; ++row) {
        worker.weigh(row, locality, found);
        consume(row, found);
      }
      job.advance(end - begin);
    };
  };
  parallel_for(job, queries.rows(), plan.queries_per_block, make_worker, plan.most_workers);
}

}  // namespace localdr
