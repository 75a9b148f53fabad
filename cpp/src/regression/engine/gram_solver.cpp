#include "regression/engine/gram_solver.hpp"

#include <algorithm>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// A query this much farther out than its neighbours (in squared length) loses too many digits
// when its inner products are taken from the distances.
constexpr double kFarQuery = 16;

}  // namespace

void GramSolver::solve_one(Query& query, const Request& request) {
  if (fits_.empty()) fits_.resize(1);
  Fit& fit = fits_.front();
  start(query, false, fit);

  const Index m = query.neighborhood.size();
  const Index* rows = query.neighborhood.rows.data();
  gather_symmetric(cache_.gram(), rows, m, gram_);
  products_.resize(1, m);
  while (fit.pls.count() < request.counts.back() && fit.pls.propose()) {
    const Sweep sweep = fit.pls.count() % 2 == 0 ? Sweep::kUp : Sweep::kDown;
    multiply_symmetric(gram_, fit.pls.combination(), products_.data(), sweep);
    fit.pls.accept(products_.data());
  }
  finish(fit, request, query);
  if (!request.diagnostics || !query.solved) return;
  combinations_.resize(2, m);
  for (Index entry = 0; entry < query.estimates.predictions.rows(); ++entry) {
    write_combinations(fit, query, entry, 0);
    combine_chosen_rows(combinations_, cache_.rows(), rows, products_);
    read_products(fit, query, entry, 0);
  }
}

void GramSolver::solve_together(Query* queries, Index count, const Request& request) {
  const Index n = cache_.gram().rows();
  if (static_cast<Index>(fits_.size()) < count) fits_.resize(count);
  for (Index i = 0; i < count; ++i) start(queries[i], true, fits_[i]);

  for (Index component = 0; component < request.counts.back(); ++component) {
    active_.clear();
    for (Index i = 0; i < count; ++i) {
      if (fits_[i].pls.propose()) active_.push_back(&fits_[i]);
    }
    if (active_.empty()) break;
    combinations_.resize(static_cast<Index>(active_.size()), n);
    for (Index i = 0; i < combinations_.rows(); ++i)
      std::copy_n(active_[i]->pls.combination(), n, combinations_.data(i));
    multiply_by_transpose(combinations_, cache_.gram(), products_);
    for (Index i = 0; i < products_.rows(); ++i) active_[i]->pls.accept(products_.data(i));
    checkpoint();
  }

  for (Index i = 0; i < count; ++i) finish(fits_[i], request, queries[i]);
  if (!request.diagnostics) return;
  combinations_.set_zero(2 * count, n);
  for (Index entry = 0; entry < static_cast<Index>(request.counts.size()); ++entry) {
    for (Index i = 0; i < count; ++i) {
      if (queries[i].solved) write_combinations(fits_[i], queries[i], entry, 2 * i);
    }
    multiply(combinations_, cache_.rows(), products_);
    for (Index i = 0; i < count; ++i) {
      if (queries[i].solved) read_products(fits_[i], queries[i], entry, 2 * i);
    }
  }
}

void GramSolver::start(const Query& query, bool all_rows, Fit& fit) const {
  const Neighborhood& nearby = query.neighborhood;
  const Index p = set_.inputs();
  fit.point.resize(1, p);
  set_.x_scaling.apply(query.x, fit.point.data());
  fit.anchor = nearby.heaviest();
  const double squared_query = squared_norm(fit.point.data(), p);
  const double mean_square = cache_.mean_square(nearby);
  const bool from_distances = euclidean_ && squared_query <= kFarQuery * mean_square;

  fit.vectors.set_zero(3, all_rows ? cache_.gram().rows() : nearby.size());
  double* weights = fit.vectors.data(0);
  double* y = fit.vectors.data(1);
  double* products = fit.vectors.data(2);
  for (Index i = 0; i < nearby.size(); ++i) {
    const Index row = nearby.rows[i];
    const Index slot = all_rows ? row : i;
    const double distance = nearby.distances[i];
    weights[slot] = nearby.weights[i];
    y[slot] = set_.targets.offset(row, fit.anchor, 0);
    products[slot] = from_distances
                         ? (cache_.squared_length(row) + squared_query - distance * distance) / 2
                         : dot(cache_.rows().data(row), fit.point.data(), fit.point.stride());
  }
  fit.pls.start({fit.vectors.cols(), weights, y, products,
                 ProductCache::kTrustedShare * mean_square, cache_.largest_rounding()});
}

void GramSolver::finish(const Fit& fit, const Request& request, Query& query) const {
  if (!fit.pls.trusted()) return;
  Estimates& out = query.estimates;
  out.resize(request, set_);
  out.varies[0] = fit.pls.y_varies() ? 1 : 0;
  for (Index i = 0; i < out.predictions.rows(); ++i) {
    const Index k = out.components[i] = std::min(request.counts[i], fit.pls.count());
    out.predictions(i, 0) = set_.targets.value_at(fit.anchor, 0, fit.pls.prediction(k));
    out.t2[i] = fit.pls.t2(k);
  }
  query.solved = true;
}

void GramSolver::write_combinations(Fit& fit, const Query& query, Index entry, Index row) {
  const Index k = query.estimates.components[entry];
  fit.pls.slope_combination(k, combinations_.data(row));
  fit.pls.query_combination(k, combinations_.data(row + 1));
}

void GramSolver::read_products(const Fit& fit, Query& query, Index entry, Index row) const {
  query.estimates.slopes.row(entry) = products_.row(row);
  query.estimates.q_residuals[entry] = (fit.point.row() - products_.row(row + 1)).square().sum();
}

}  // namespace localdr
