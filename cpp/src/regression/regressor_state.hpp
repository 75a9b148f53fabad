#pragma once

#include <memory>
#include <optional>

#include "localdr/local_regressor.hpp"
#include "regression/diagnosis.hpp"
#include "regression/extent.hpp"
#include "regression/fallback.hpp"

namespace localdr {

/// The training rows of a `LocalRegressor`, and all that it derives from them.
struct LocalRegressor::State {
  State(TrainingRows rows, const LocalOptions& options, Job& job);
  /// The progress that deriving from this many rows will report.
  static Index work(const LocalOptions& options, Index rows, Index cols);

  State(Reader& reader, const LocalOptions& options);
  void write(Writer& writer) const;

  /// Whether `later` can be added without deriving everything again.
  bool can_append(const TrainingRows& later) const;
  void append(const TrainingRows& later, std::optional<Index> max_samples);

  Library library(const LocalOptions& options) const { return {set, index, *cache, options}; }
  Request request(const LocalOptions& options) const;
  Fallback fallback() const { return {set, global ? &*global : nullptr}; }

  TrainingSet set;
  NeighborIndex index;
  std::shared_ptr<const ProductCache> cache;
  Extent extent;
  std::optional<LinearFit> global;
  /// Empty under a share of variance.
  std::optional<Index> n_components;
  Domain domain;
  Index rows_derived_from = 0;
  Index rows_since = 0;

 private:
  void build_cache(const LocalOptions& options);
  Index choose_count(Job& job, const LocalOptions& options, const std::vector<Index>& rows) const;
};

Locality locality_of(const LocalOptions& options);

}  // namespace localdr
