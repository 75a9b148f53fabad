#include "models/deflation.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "support/job.hpp"

namespace localdr {
namespace {

// A score counts as rounding when it is shorter than the error of all columns together. But it is
// real if it is this many times the error of the columns that it draws on: then a column of
// timestamps does not hide the others.
constexpr double kClearMargin = 1000;

// In a block of this many values, one component is long enough to look for a cancellation.
constexpr Index kLargeBlock = 1 << 16;
// Rows with this many values stay in the first-level cache while a component works on them.
constexpr Index kValuesInCache = 2048;

}  // namespace

void Deflation::start(Table& x, Table& y, const double* rounding, Index inputs,
                      double input_variance, LatentModel& model) {
  x_ = &x;
  y_ = &y;
  model_ = &model;
  rounding_ = rounding;
  total_rounding_ = std::sqrt(squared_norm(rounding, x.cols()));
  inputs_ = inputs;
  input_variance_ = input_variance;
  model.reset(x.cols(), y.rows());
}

bool Deflation::exhausted() const {
  return model_->count() >= std::min(x_->rows() - 1, x_->cols());
}

const Table& Deflation::cross() {
  if (model_->count() > 0) return cross_;
  sides_.resize(y_->rows() + 1, y_->cols());
  sides_.matrix().topRows(y_->rows()) = y_->matrix();
  multiply(*y_, *x_, cross_);
  return cross_;
}

// Memory is slower than arithmetic, so one pass over X does all that a component needs of it.
bool Deflation::project(const double* direction) {
  if (x_->rows() * x_->cols() > kLargeBlock) checkpoint();
  const Index k = model_->count();
  const Index step = padded(kValuesInCache / x_->stride() + 1);
  double* score = sides_.data(y_->rows());
  products_.set_zero(sides_.rows(), x_->cols());
  for (Index first = 0; first < x_->rows(); first += step) {
    const Index count = std::min(step, x_->rows() - first);
    if (k > 0) subtract_outer(*x_, first, count, score + first, model_->loadings.data(k - 1));
    dot_rows(rows_of(*x_, first, count), direction, score + first);
    add_product(columns_of(sides_, first, count), rows_of(*x_, first, count), products_);
  }
  return begin_component(direction, squared_norm(score, sides_.stride()));
}

bool Deflation::begin_component(const double* direction, double score_variance) {
  model_->begin_component(direction);
  model_->score_variances.back() = score_variance;
  if (is_new_direction() && stands_above_rounding()) return true;
  model_->drop_component();
  return false;
}

// Deflation leaves nothing along the earlier directions, so a true direction is orthogonal to them,
// and its product with its own rotation is 1. Exact copies of a column or row leave equal rounding
// errors, which do lie along the earlier directions. That product is then 0.
bool Deflation::is_new_direction() const {
  const Index k = model_->count() - 1;
  return dot(model_->directions.data(k), model_->rotations.data(k), x_->stride()) > 0.5;
}

bool Deflation::stands_above_rounding() const {
  const double length = std::sqrt(score_variance());
  const auto own_error =
      model_->rotations.row(model_->count() - 1).abs() * ConstRow(rounding_, x_->cols());
  return length > total_rounding_ || length > kClearMargin * own_error.sum();
}

void Deflation::regress_on_score() {
  const Index k = model_->count() - 1;
  const Index q = y_->rows();
  dot_rows(sides_, q, sides_.data(q), model_->output_loadings.data(k));
  model_->loadings.row(k) = products_.row(q);
  finish_component();
}

void Deflation::finish_component() {
  const Index k = model_->count() - 1;
  model_->output_loadings.row(k) *= 1 / score_variance();
  model_->loadings.row(k) *= 1 / score_variance();
  const double explained = score_variance() * squared_norm(model_->loadings.data(k), inputs_);
  model_->explained[k] = explained > 0 ? explained / input_variance_ : 0;
}

void Deflation::subtract_component() {
  const Index k = model_->count() - 1;
  const Index q = y_->rows();
  subtract_outer(sides_, 0, q, model_->output_loadings.data(k), sides_.data(q));
  std::copy_n(products_.data(), q * products_.stride(), cross_.data());
  subtract_outer(cross_, 0, q, model_->output_loadings.data(k), products_.data(q));
}

bool Deflation::extract_together(const Table& directions, ComponentLimit limit) {
  checkpoint();
  const Index first = model_->count();
  const Index count = directions.rows();
  const Index m = x_->rows();
  multiply_by_transpose(directions, *x_, score_);
  // Deflating X in turn would have made the scores orthogonal.
  for (Index i = 0; i < count; ++i) {
    const double variance = squared_norm(score_.data(i), m);
    for (Index j = i + 1; j < count && variance > 0; ++j) {
      axpy(-dot(score_.data(i), score_.data(j), m) / variance, score_.data(i), score_.data(j), m);
    }
  }
  checkpoint();
  // A principal direction is its own loading. Only further deflation needs what rounding adds.
  const bool is_last = first + count == limit.count;
  if (!is_last) multiply(score_, *x_, loadings_);
  for (Index i = 0; i < count; ++i) {
    if (!begin_component(directions.data(i), squared_norm(score_.data(i), m))) return false;
    if (is_last) {
      model_->loadings.row(first + i) = score_variance() * directions.row(i);
    } else {
      model_->loadings.row(first + i) = loadings_.row(i);
    }
    dot_rows(*y_, y_->rows(), score_.data(i), model_->output_loadings.data(first + i));
    finish_component();
    if (limit.reached_by(*model_) || exhausted()) return false;
  }

  checkpoint();
  score_.matrix() *= -1;
  add_product(transposed(rows_of(model_->output_loadings, first, count)), score_, *y_);
  add_product(transposed(score_), rows_of(model_->loadings, first, count), *x_);
  return true;
}

}  // namespace localdr
