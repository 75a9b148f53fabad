#include "regression/regressor_state.hpp"

#include <algorithm>
#include <utility>

#include "regression/count_search.hpp"
#include "regression/global_fit.hpp"

namespace localdr {
namespace {

// A factor analysis takes hundreds of times as long as PLS.
constexpr Index kLeftOutRowsForFactors = 64;

// Fewer are left out if their neighbourhoods would hold more values than this in all.
constexpr Index kLeftOutValues = 2'400'000'000;
constexpr Index kFewestLeftOutRows = 32;

Index left_out_count(const LocalOptions& options, Index rows, Index cols) {
  const Index values = std::min(options.n_neighbors.value_or(rows), rows) * cols;
  const Index usual = options.method == Method::kFa ? kLeftOutRowsForFactors : kLeftOutRows;
  return std::min(rows, std::clamp(kLeftOutValues / (values + 1), kFewestLeftOutRows, usual));
}

}  // namespace

Locality locality_of(const LocalOptions& options) {
  // A matrix states the neighbourhood's size as well as its shape (the paper's equation 1).
  const bool own_width = options.kernel == Kernel::kGaussian && options.metric == Metric::kMatrix;
  return {options.n_neighbors, options.kernel,
          own_width ? options.bandwidth.value_or(1) : options.bandwidth};
}

LocalRegressor::State::State(TrainingRows rows, const LocalOptions& options, Job& job)
    : set(std::move(rows), options.scale, options.half_life),
      extent(set),
      n_components(options.n_components),
      rows_derived_from(set.rows.size()) {
  // The global fits copy the rows, so they come before the index does.
  Embedding embedding = make_embedding(set, options);
  if (options.extrapolation == Extrapolation::kFallback) global = fit_global(job, set, options);
  index = NeighborIndex(std::move(embedding), set.rows.x());
  build_cache(options);

  const std::vector<Index> left_out =
      representative_rows(set.rows, left_out_count(options, set.rows.size(), set.inputs()));
  if (!options.n_components && !options.variance)
    n_components = choose_count(job, options, left_out);
  if (set.rows.size() < 2) return;
  DomainSample sample;
  sample.add(job, library(options), locality_of(options), request(options),
             set.rows.subset(left_out).x(), left_out.data());
  domain = sample.domain(set);
}

Index LocalRegressor::State::work(const LocalOptions& options, Index rows, Index cols) {
  return (options.n_components || options.variance ? 1 : 2) * left_out_count(options, rows, cols);
}

void LocalRegressor::State::build_cache(const LocalOptions& options) {
  const bool applies = options.method == Method::kPls && !options.variance && rows_since == 0;
  cache = applies ? std::make_shared<ProductCache>(set, std::vector{options.n_neighbors})
                  : std::make_shared<ProductCache>();
}

Index LocalRegressor::State::choose_count(Job& job, const LocalOptions& options,
                                          const std::vector<Index>& rows) const {
  const TrainingRows queries = set.rows.subset(rows);
  const Index others = set.rows.size() - 1;
  const auto leave_one_out = [&](const std::vector<Index>& counts) {
    Matrix errors(rows.size(), counts.size());
    const auto record = [&](Index i, const Query& query) {
      for (Index c = 0; c < errors.cols(); ++c) {
        errors(i, c) = set.squared_error(rows[i], query.estimates.predictions.data(c));
      }
    };
    solve_queries(
        job, {set, index, *cache, for_comparing(options)}, locality_of(options), {counts},
        queries.x(), [&] { return record; }, rows.data());
    return mean_errors(set, rows, errors);
  };
  return best_count(set, options.method, std::min(options.n_neighbors.value_or(others), others),
                    leave_one_out);
}

Request LocalRegressor::State::request(const LocalOptions& options) const {
  return {{n_components.value_or(ComponentLimit().count)}, options.variance.value_or(1)};
}

bool LocalRegressor::State::can_append(const TrainingRows& later) const {
  return rows_since + later.size() < rows_derived_from && set.x_scaling.suits(later.x()) &&
         set.y_scaling.suits(later.y());
}

void LocalRegressor::State::append(const TrainingRows& later, std::optional<Index> max_samples) {
  if (rows_since == 0) cache = std::make_shared<ProductCache>();
  set.rows.append(later);
  set.rows.keep_newest(max_samples);
  index.append(later.x());
  index.retire_before(set.rows.first());
  extent.include(later.x());
  rows_since += later.size();
}

void LocalRegressor::State::write(Writer& writer) const {
  set.write(writer);
  index.embedding().write(writer);
  if (global) global->write(writer);
  writer.optional_integer(n_components);
  domain.write(writer);
  writer.integer(rows_derived_from);
  writer.integer(rows_since);
}

LocalRegressor::State::State(Reader& reader, const LocalOptions& options)
    : set(reader, options.half_life),
      index(Embedding(reader, set.x_scaling), set.rows.x()),
      extent(set) {
  if (options.extrapolation == Extrapolation::kFallback) global = LinearFit(reader, set);
  n_components = reader.optional_integer(1);
  Reader::check(n_components.has_value() != options.variance.has_value(),
                "it has no component count");
  domain = Domain(reader);
  rows_derived_from = reader.integer(1, set.rows.size());
  rows_since = reader.integer(0, rows_derived_from - 1);
  build_cache(options);
}

}  // namespace localdr
