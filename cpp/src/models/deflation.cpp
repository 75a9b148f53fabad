#include "models/deflation.hpp"

#include <algorithm>
#include <cmath>

#include "support/job.hpp"

namespace localdr {
namespace {

// A score counts as rounding when it is shorter than the error of all columns together. But it is
// real if it is this many times the error of the columns that it draws on: then a column of
// timestamps does not hide the others.
constexpr double kClearMargin = 1000;

// In a block of this many values, one component is long enough to look for a cancellation.
constexpr Index kLargeBlock = 1 << 16;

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
  score_.resize(1, x.rows());
  model.reset(x.cols(), y.rows());
}

bool Deflation::exhausted() const {
  return model_->count() >= std::min(x_->rows() - 1, x_->cols());
}

bool Deflation::project(const double* direction) {
  if (x_->rows() * x_->cols() > kLargeBlock) checkpoint();
  dot_rows(*x_, x_->rows(), direction, score_.data());
  model_->begin_component(direction);
  model_->score_variances.back() = squared_norm(score_.data(), score_.stride());

  const double length = std::sqrt(score_variance());
  const auto own_error =
      model_->rotations.row(model_->count() - 1).abs() * ConstRow(rounding_, x_->cols());
  if (length > total_rounding_ || length > kClearMargin * own_error.sum()) return true;
  model_->drop_component();
  return false;
}

void Deflation::regress_on_score() {
  const Index k = model_->count() - 1;
  dot_rows(*y_, y_->rows(), score_.data(), model_->output_loadings.data(k));
  combine_rows(score_.data(), *x_, x_->rows(), model_->loadings.data(k));
  model_->output_loadings.row(k) /= score_variance();
  model_->loadings.row(k) /= score_variance();
  const double explained = score_variance() * squared_norm(model_->loadings.data(k), inputs_);
  model_->explained[k] = explained > 0 ? explained / input_variance_ : 0;
}

void Deflation::subtract_component() {
  const Index k = model_->count() - 1;
  const auto subtract_outer = simd::kernels().linear.subtract_outer;
  subtract_outer(y_->out(), model_->output_loadings.data(k), score_.data(), y_->rows(), y_->cols());
  subtract_outer(x_->out(), score_.data(), model_->loadings.data(k), x_->rows(), x_->cols());
}

}  // namespace localdr
