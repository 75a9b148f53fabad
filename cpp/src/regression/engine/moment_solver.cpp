#include "regression/engine/moment_solver.hpp"

#include <algorithm>

#include "support/job.hpp"

namespace localdr {
namespace {

// Rows per product, so that their scores or pair products stay in cache.
constexpr Index kRowsInCache = 128;
constexpr Index kMostCovarianceColumns = 80;

}  // namespace

void MomentSolver::solve_together(Query* queries, Index count, const Request& request) {
  start(queries, count, request);
  // For each row, a covariance matrix costs p² / 2 operations, and a component without one 2p.
  const Index components = std::min(request.counts.back(), set_.inputs());
  const bool few_columns = set_.inputs() < std::min(3 * components + 6, kMostCovarianceColumns);
  if (few_columns) {
    solve_from_covariances(count, components);
  } else {
    solve_from_products(count, components);
  }

  for (Index i = 0; i < count; ++i) {
    const Fit& fit = fits_[i];
    if (!fit.pls.trusted()) continue;
    Estimates& out = queries[i].estimates;
    projector_.center(queries[i].x, set_.x_scaling.origin().data(), means_.data(i));
    projector_.project(fit.pls.model());
    for (Index entry = 0; entry < out.predictions.rows(); ++entry) {
      projector_.estimate(fit.pls.model(), fit.anchor, fit.y_mean.data(), request, entry, out);
    }
    queries[i].solved = true;
  }
}

void MomentSolver::start(Query* queries, Index count, const Request& request) {
  const Index n = cache_.rows().rows();
  if (size_of(fits_) < count) fits_.resize(count);
  weights_.resize(count, n);
  for (Index i = 0; i < count; ++i) {
    const Neighborhood& nearby = queries[i].neighborhood;
    if (nearby.size() == n) {
      weights_.row(i) = ConstRow(nearby.weights.data(), n);
    } else {
      weights_.row(i).setZero();
      for (Index j = 0; j < nearby.size(); ++j) weights_(i, nearby.rows[j]) = nearby.weights[j];
    }
    queries[i].estimates.resize(request, set_);
    fits_[i].anchor = nearby.heaviest();
    fits_[i].cross.resize(set_.outputs(), set_.inputs());
    fits_[i].y_mean.resize(1, set_.outputs());
    fits_[i].y_variance = 0;
  }
  multiply(weights_, cache_.rows(), means_);
  for (Index output = 0; output < set_.outputs(); ++output)
    find_cross_covariances(queries, count, output);

  // A fit of full rank is least squares, whose slopes are read to many digits. Those of nearly
  // dependent columns lose more than the prediction does.
  constexpr double kTrustedAtFullRank = 1e-4;
  const double trusted =
      request.counts.back() >= set_.inputs() ? kTrustedAtFullRank : ProductCache::kTrustedShare;
  for (Index i = 0; i < count; ++i) {
    const double least_variance = trusted * cache_.mean_square(queries[i].neighborhood) +
                                  cache_.largest_rounding() * cache_.largest_rounding();
    fits_[i].pls.start(fits_[i].cross, fits_[i].y_variance, least_variance);
  }
}

void MomentSolver::find_cross_covariances(Query* queries, Index count, Index output) {
  const Index n = weights_.cols();
  scores_.resize(count, n);
  products_.resize(2, n);
  Row y = products_.row(0);
  Row centered = products_.row(1);
  y = set_.targets.y.matrix().col(output).transpose();
  for (Index i = 0; i < count; ++i) {
    Fit& fit = fits_[i];
    centered = (y - y[fit.anchor]) * set_.targets.scaling.factors()(0, output);
    fit.y_mean(0, output) = dot(weights_.data(i), centered.data(), n);
    centered -= fit.y_mean(0, output);
    multiply_elements(weights_.data(i), centered.data(), scores_.data(i), n);
    const double variance = dot(scores_.data(i), centered.data(), n);
    fit.y_variance += variance;
    queries[i].estimates.varies[output] = variance > 0 ? 1 : 0;
  }
  multiply(scores_, cache_.rows(), products_);
  for (Index i = 0; i < count; ++i) fits_[i].cross.row(output) = products_.row(i);
}

// XᵀWX for every query is one product of their weights with the rows' pair products.
void MomentSolver::solve_from_covariances(Index count, Index components) {
  constexpr Index kRowsAtOnce = kRowsInCache / 2;
  const Index n = weights_.cols();
  const Index p = set_.inputs();
  products_.set_zero(count, p * (p + 1) / 2);
  for (Index first = 0; first < n; first += kRowsAtOnce) {
    const Index rows = std::min(kRowsAtOnce, n - first);
    pair_products(rows_of(cache_.rows(), first, rows), pairs_);
    add_product(columns_of(weights_, first, rows), pairs_, products_);
    checkpoint();
  }

  Table& covariance = pairs_;
  covariance.resize(p, p);
  rotations_.resize(1, p);
  for (Index query = 0; query < count; ++query) {
    const double* moment = products_.data(query);
    const double* mean = means_.data(query);
    for (Index i = 0; i < p; ++i) {
      for (Index j = 0; j <= i; ++j)
        covariance(i, j) = covariance(j, i) = *moment++ - mean[i] * mean[j];
    }
    MomentPls& pls = fits_[query].pls;
    while (pls.model().count() < components && pls.propose()) {
      combine_rows(pls.rotation(), covariance, p, rotations_.data());
      pls.accept(rotations_.data());
    }
  }
}

void MomentSolver::solve_from_products(Index count, Index components) {
  for (Index component = 0; component < components; ++component) {
    active_.clear();
    for (Index i = 0; i < count; ++i) {
      if (fits_[i].pls.propose()) active_.push_back(i);
    }
    if (active_.empty()) break;
    multiply_by_covariances();
    for (Index i = 0; i < products_.rows(); ++i) fits_[active_[i]].pls.accept(products_.data(i));
    checkpoint();
  }
}

// Cxx r = XᵀW (X r) − x̄ (x̄ᵀr), a few rows of X at a time so that their scores stay in cache.
void MomentSolver::multiply_by_covariances() {
  const auto count = size_of(active_);
  const Index n = weights_.cols();
  const Index p = set_.inputs();
  rotations_.resize(count, p);
  products_.resize(count, p);
  for (Index i = 0; i < count; ++i) {
    rotations_.row(i) = ConstRow(fits_[active_[i]].pls.rotation(), p);
    products_.row(i) =
        -dot(means_.data(active_[i]), rotations_.data(i), p) * means_.row(active_[i]);
  }
  for (Index first = 0; first < n; first += kRowsInCache) {
    const Index rows = std::min(kRowsInCache, n - first);
    if (cache_.packed_rows().size() > 0) {
      multiply(rotations_, cache_.packed_rows().coordinates(first, rows), scores_);
    } else {
      multiply_by_transpose(rotations_, rows_of(cache_.rows(), first, rows), scores_);
    }
    for (Index i = 0; i < count; ++i)
      multiply_elements(scores_.data(i), weights_.data(active_[i]) + first, scores_.data(i), rows);
    add_product(scores_, rows_of(cache_.rows(), first, rows), products_);
  }
}

}  // namespace localdr
