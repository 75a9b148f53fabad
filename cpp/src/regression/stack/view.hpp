#pragma once

#include <optional>

#include "regression/engine/query_worker.hpp"

namespace localdr {

/// One way to see the stored inputs, and what its members share for every output.
class View {
 public:
  View(const Samples& samples, bool scale);
  View(const Record& record, const Samples& samples);
  Record record() const;

  const RowStore& rows(const Samples& samples) const { return samples.x; }
  const Scaling& scaling() const { return scaling_; }
  TrainingSet set(const Samples& samples, const Targets& targets) const {
    return {rows(samples), scaling_, targets};
  }

  /// Each builds something only once. The cache is dropped when rows are added.
  void prepare_search(const Samples& samples);
  void prepare_shortcut(const TrainingSet& set, std::optional<Index> n_neighbors) {
    cache_.prepare(set, n_neighbors);
  }
  /// In the Euclidean metric, after `prepare_search`.
  const NeighborIndex& index() const { return index_; }
  const ProductCache& cache() const { return cache_; }

  /// Takes up the rows that `samples` has gained.
  void follow(const Samples& samples);

 private:
  Scaling scaling_;
  NeighborIndex index_;
  ProductCache cache_;
};

/// What a member reads: its view, and the training set through it.
struct Context {
  Context(const Samples& samples, const View& view, const Targets& targets)
      : view(view), set(view.set(samples, targets)) {}

  /// For PLS in the Euclidean metric.
  FitSource euclidean() const { return {set, view.index(), view.cache(), {}}; }

  const View& view;
  TrainingSet set;
};

}  // namespace localdr
