#pragma once

#include <memory>
#include <optional>
#include <string>

#include "inputs/recipe.hpp"
#include "neighbors/neighbor_index.hpp"
#include "regression/engine/query_worker.hpp"
#include "regression/rows/samples.hpp"

namespace localdr {

/// One way to see the stored inputs, and what its members share for every output.
class View {
 public:
  View(const Samples& samples, bool scale, std::vector<Step> steps = {});
  View(const Record& record, const Samples& samples);
  Record record() const;

  /// The same rows with a weight for each column.
  View weighted(const RowArray& weights) const;
  /// The same rows, each column divided by its own unit.
  View in_units(const RowArray& units) const;
  /// For fits that see only the angles and distances among the stored rows, as PLS does: the same
  /// rows in about as many columns as there are rows. It is empty unless that is far fewer.
  std::optional<View> compact(const Samples& samples) const;
  /// Of the values in its spectra.
  double positive_share(const Samples& samples) const;
  bool sees_as(const View& other) const;
  std::string describe() const;

  const Recipe& recipe() const { return recipe_; }
  const RowStore& rows(const Samples& samples) const { return rows_ ? *rows_ : samples.x; }
  /// Raw rows through the steps. The result may lie in `storage`.
  MatrixView see(const MatrixView& raw, Matrix& storage) const;
  const Scaling& scaling() const { return scaling_; }
  TrainingSet set(const Samples& samples, const Targets& targets) const {
    return {rows(samples), scaling_, targets};
  }

  /// Each builds something only once. The cache is dropped when rows are added.
  void prepare_search(const Samples& samples, bool for_all_rows = false);
  void prepare_shortcut(const TrainingSet& set, std::optional<Index> n_neighbors) {
    cache_.prepare(set, n_neighbors);
  }
  /// In the Euclidean metric, after `prepare_search`.
  const NeighborIndex& index() const { return index_; }
  const ProductCache& cache() const { return cache_; }

  /// Whether raw rows of positive weight suit its scaling.
  bool suits(const MatrixView& raw, const VectorView& weights) const;
  /// Takes up the rows that `samples` has gained.
  void follow(const Samples& samples);

 private:
  View(Recipe recipe, std::shared_ptr<RowStore> rows, Scaling scaling)
      : recipe_(std::move(recipe)), rows_(std::move(rows)), scaling_(std::move(scaling)) {}
  void follow_rows(const Samples& samples);

  Recipe recipe_;
  // Null without steps. Views share their rows until one of them grows.
  std::shared_ptr<RowStore> rows_;
  Scaling scaling_;
  NeighborIndex index_;
  ProductCache cache_;
};

/// Refuses steps that would take the logarithm of more than a few values that are not positive.
void require_logarithms(const Samples& samples, const std::vector<Step>& steps);

/// What a member reads: its view, and the training set through it.
struct Context {
  Context(const Samples& samples, const View& view, const Targets& targets)
      : view(view), set(view.set(samples, targets)) {}

  /// For PLS in the Euclidean metric.
  FitSource euclidean() const { return {set, view.index(), view.cache(), {}}; }

  const View& view;
  TrainingSet set;
  /// For a member's answers: the queries' numbers if they are stored rows, and who may inform each.
  const Index* stored_queries = nullptr;
  RowFilter filter;
};

}  // namespace localdr
