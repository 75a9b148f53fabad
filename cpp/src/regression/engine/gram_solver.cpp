#include "regression/engine/gram_solver.hpp"

#include <algorithm>

#include "linalg/principal_axes.hpp"
#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// A query this much farther out than its neighbours (in squared length) loses too many digits
// when its inner products are taken from the distances.
constexpr double kFarQuery = 16;
// Inner products come this many times as fast from one product of matrices as one by one.
constexpr Index kMatrixSpeedup = 4;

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
    combine_chosen_rows(combinations_, cache_.rests(), rows, products_);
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
    multiply(combinations_, cache_.rests(), products_);
    for (Index i = 0; i < count; ++i) {
      if (queries[i].solved) read_products(fits_[i], queries[i], entry, 2 * i);
    }
  }
}

void GramSolver::locate(const Query& query, Fit& fit) {
  fit.point_leading.resize(1, cache_.axes().rows());
  if (query.stored >= 0) {
    fit.point = cache_.rests().data(query.stored);
    fit.point_leading.row() = cache_.leading().matrix().col(query.stored).transpose();
    return;
  }
  if (points_.rows() == 0) {
    set_.x_scaling.apply(block_.value(), points_);  // NOLINT(bugprone-unchecked-optional-access)
    split_off_axes(cache_.axes(), points_, points_leading_);
  }
  fit.point = points_.data(query.place);
  fit.point_leading.row() = points_leading_.row(query.place);
}

// Null if it is quicker to find only those with the neighbours.
const double* GramSolver::products_with_all_rows(const Query& query, bool all_rows) {
  if (query.stored >= 0) return cache_.gram().data(query.stored);
  if (!all_rows && cache_.gram().rows() > kMatrixSpeedup * query.neighborhood.size())
    return nullptr;
  if (all_products_.rows() == 0) multiply_by_transpose(points_, cache_.rests(), all_products_);
  return all_products_.data(query.place);
}

void GramSolver::start(const Query& query, bool all_rows, Fit& fit) {
  const Neighborhood& nearby = query.neighborhood;
  const Index p = set_.inputs();
  const Index axes = cache_.axes().rows();
  locate(query, fit);
  fit.anchor = nearby.heaviest();
  const double mean_square = cache_.mean_square(nearby);
  const bool try_distances = euclidean_ && axes == 0 && query.stored < 0;
  const double squared_query = try_distances ? squared_norm(fit.point, p) : 0;
  const bool from_distances = try_distances && squared_query <= kFarQuery * mean_square;
  const double* known = from_distances ? nullptr : products_with_all_rows(query, all_rows);

  fit.vectors.set_zero(3, all_rows ? cache_.gram().rows() : nearby.size());
  double* weights = fit.vectors.data(0);
  double* y = fit.vectors.data(1);
  double* products = fit.vectors.data(2);
  double rest_square = 0;
  for (Index i = 0; i < nearby.size(); ++i) {
    const Index row = nearby.rows[i];
    const Index slot = all_rows ? row : i;
    const double distance = nearby.distances[i];
    weights[slot] = nearby.weights[i];
    y[slot] = set_.targets.offset(row, fit.anchor, 0);
    rest_square += nearby.weights[i] * cache_.squared_rest(row);
    if (known) {
      products[slot] = known[row];
    } else if (from_distances) {
      products[slot] = (cache_.squared_rest(row) + squared_query - distance * distance) / 2;
    } else {
      products[slot] = dot(cache_.rests().data(row), fit.point, padded(p));
    }
  }
  fit.leading.resize(all_rows ? 0 : axes, nearby.size());
  for (Index a = 0; a < fit.leading.rows(); ++a) {
    for (Index i = 0; i < nearby.size(); ++i)
      fit.leading(a, i) = cache_.leading()(a, nearby.rows[i]);
  }
  // The leading axes lose digits in proportion to their length, and the rest to its square.
  constexpr double kShare = ProductCache::kTrustedShare;
  fit.pls.start({fit.vectors.cols(), weights, y, products, &leading_of(fit),
                 fit.point_leading.data(), kShare * (rest_square + kShare * mean_square),
                 cache_.largest_rounding()});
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
  fit.leading_slopes.resize(1, cache_.axes().rows());
  fit.pls.slope_combination(k, combinations_.data(row), fit.leading_slopes.data());
  fit.pls.query_combination(k, combinations_.data(row + 1));
}

void GramSolver::read_products(Fit& fit, Query& query, Index entry, Index row) const {
  const Index axes = cache_.axes().rows();
  Estimates& out = query.estimates;
  out.slopes.row(entry) = products_.row(row);
  out.q_residuals[entry] =
      (ConstRow(fit.point, set_.inputs()) - products_.row(row + 1)).square().sum();
  if (axes == 0) return;
  combine_rows(fit.leading_slopes.data(), cache_.axes(), axes, out.slopes.data(entry),
               simd::Store::kAdd);
  Table& reconstructed = fit.leading_slopes;
  dot_rows(leading_of(fit), axes, combinations_.data(row + 1), reconstructed.data());
  out.q_residuals[entry] += (fit.point_leading.row() - reconstructed.row()).square().sum();
}

}  // namespace localdr
