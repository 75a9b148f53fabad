#include "regression/engine/weighted_pls.hpp"

#include <algorithm>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// Rows per product, so that they and their scores or pair products stay in cache.
constexpr Index kRowsInCache = 128;
constexpr Index kValuesInL2 = 1 << 16;
constexpr Index kMostCovarianceColumns = 80;

}  // namespace

void WeightedPls::resize(Index count) {
  if (size_of(fits_) < count) fits_.resize(count);
  weights_.resize(count, rows_.values.rows());
  if (weights_.cols() == set_.x.rows()) return;
  places_.resize(set_.x.rows());
  for (Index i = 0; i < weights_.cols(); ++i) places_[rows_.numbers[i]] = i;
}

void WeightedPls::weigh(Index i, const Neighborhood& nearby) {
  weights_.row(i).setZero();
  double* weights = weights_.data(i);
  for (Index j = 0; j < nearby.size(); ++j)
    weights[places_.empty() ? nearby.rows[j] : places_[nearby.rows[j]]] = nearby.weights[j];
  fits_[i].anchor = nearby.heaviest();
}

void WeightedPls::solve(Index components, const Table& column_weights) {
  const Index p = set_.inputs();
  const bool has_columns = column_weights.rows() > 0;
  components = std::min(components, p);
  // For each row, a covariance matrix costs p² / 2 operations, and a component without one 2p.
  const bool few_columns = !has_columns && p < std::min(3 * components + 6, kMostCovarianceColumns);

  multiply(weights_, rows_.values, means_);
  for (Index output = 0; output < set_.outputs(); ++output) find_cross_covariances(output);
  for (Index i = 0; i < weights_.rows(); ++i) {
    Fit& fit = fits_[i];
    double mean_square = dot(weights_.data(i), rows_.squared_lengths.data(), weights_.cols());
    if (has_columns) {
      fit.cross.matrix().array().rowwise() *= column_weights.row(i);
      mean_square *= column_weights.row(i).square().mean();
    }
    fit.pls.start(fit.cross, fit.y_variance, components,
                  {mean_square, rows_.largest_rounding, !few_columns});
  }
  few_columns ? solve_from_covariances() : solve_from_products(column_weights);
}

void WeightedPls::find_cross_covariances(Index output) {
  const Index n = weights_.cols();
  const Targets& targets = set_.targets;
  scores_.resize(weights_.rows(), n);
  products_.resize(2, n);
  Row y = products_.row(0);
  Row centered = products_.row(1);
  for (Index j = 0; j < n; ++j) y[j] = targets.value(rows_.numbers[j], output);
  for (Index i = 0; i < weights_.rows(); ++i) {
    Fit& fit = fits_[i];
    if (output == 0) {
      fit.cross.resize(set_.outputs(), set_.inputs());
      fit.y_mean.resize(1, set_.outputs());
      fit.varies.resize(set_.outputs());
      fit.y_variance = 0;
    }
    centered = (y - targets.value(fit.anchor, output)) * targets.scaling.factors()(0, output);
    fit.y_mean(0, output) = dot(weights_.data(i), centered.data(), n);
    centered -= fit.y_mean(0, output);
    multiply_elements(weights_.data(i), centered.data(), scores_.data(i), n);
    const double variance = dot(scores_.data(i), centered.data(), n);
    fit.y_variance += variance;
    fit.varies[output] = variance > 0 ? 1 : 0;
  }
  multiply(scores_, rows_.values, products_);
  for (Index i = 0; i < weights_.rows(); ++i) fits_[i].cross.row(output) = products_.row(i);
}

// XᵀWX for every fit is one product of their weights with the rows' pair products.
void WeightedPls::solve_from_covariances() {
  constexpr Index kRowsAtOnce = kRowsInCache / 2;
  const Index n = weights_.cols();
  const Index p = set_.inputs();
  products_.set_zero(weights_.rows(), p * (p + 1) / 2);
  for (Index first = 0; first < n; first += kRowsAtOnce) {
    const Index rows = std::min(kRowsAtOnce, n - first);
    pair_products(rows_of(rows_.values, first, rows), pairs_);
    add_product(columns_of(weights_, first, rows), pairs_, products_);
    checkpoint();
  }

  Table& covariance = pairs_;
  covariance.resize(p, p);
  rotations_.resize(1, p);
  for (Index fit = 0; fit < weights_.rows(); ++fit) {
    const double* moment = products_.data(fit);
    const double* mean = means_.data(fit);
    for (Index i = 0; i < p; ++i) {
      for (Index j = 0; j <= i; ++j)
        covariance(i, j) = covariance(j, i) = *moment++ - mean[i] * mean[j];
    }
    MomentPls& pls = fits_[fit].pls;
    while (pls.propose()) {
      combine_rows(pls.rotation(), covariance, p, rotations_.data());
      pls.accept(rotations_.data());
    }
  }
}

void WeightedPls::solve_from_products(const Table& column_weights) {
  const Index p = set_.inputs();
  const auto weigh_columns = [&](Table& table) {
    for (Index k = 0; k < table.rows() && column_weights.rows() > 0; ++k)
      multiply_elements(table.data(k), column_weights.data(active_[k]), table.data(k), p);
  };
  for (;;) {
    active_.clear();
    for (Index i = 0; i < weights_.rows(); ++i) {
      if (fits_[i].pls.propose()) active_.push_back(i);
    }
    if (active_.empty()) break;
    rotations_.resize(size_of(active_), p);
    for (Index k = 0; k < rotations_.rows(); ++k)
      std::copy_n(fits_[active_[k]].pls.rotation(), p, rotations_.data(k));
    weigh_columns(rotations_);
    multiply_by_covariances();
    weigh_columns(products_);
    for (Index k = 0; k < products_.rows(); ++k) fits_[active_[k]].pls.accept(products_.data(k));
    checkpoint();
  }
}

// Cxx r = (X − x̄)ᵀ W t, with the scores t = (X − x̄) r. Centering both factors keeps the rounding
// error in proportion to t, however small that is beside X.
void WeightedPls::multiply_by_covariances() {
  const Index count = rotations_.rows();
  const Index n = weights_.cols();
  const Index p = set_.inputs();
  const Index step = std::min(kRowsInCache, padded(kValuesInL2 / p + 1));
  products_.set_zero(count, p);
  score_means_.set_zero(2, count);
  for (Index k = 0; k < count; ++k)
    score_means_(0, k) = dot(means_.data(active_[k]), rotations_.data(k), p);
  for (Index first = 0; first < n; first += step) {
    const Index rows = std::min(step, n - first);
    if (rows_.packed.size() > 0) {
      multiply(rotations_, rows_.packed.coordinates(first, rows), scores_);
    } else {
      multiply_by_transpose(rotations_, rows_of(rows_.values, first, rows), scores_);
    }
    for (Index k = 0; k < count; ++k) {
      const double* weights = weights_.data(active_[k]) + first;
      multiply_elements(scores_.data(k), weights, scores_.data(k), rows);
      axpy(-score_means_(0, k), weights, scores_.data(k), scores_.stride());
      score_means_(1, k) += scores_.row(k).sum();
    }
    add_product(scores_, rows_of(rows_.values, first, rows), products_);
  }
  for (Index k = 0; k < count; ++k)
    axpy(-score_means_(1, k), means_.data(active_[k]), products_.data(k), p);
}

}  // namespace localdr
