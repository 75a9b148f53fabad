#include "online/learner/field_solver.hpp"

#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace localdr::online {

FieldSolver::FieldSolver(Index inputs, Index outputs)
    : scatter_(inputs, inputs),
      inverse_(inputs, inputs),
      cross_(outputs, inputs),
      products_(outputs, inputs) {}

void FieldSolver::solve(Field& field, const Table& prior, const Scales& scales) {
  const Index p = field.inputs();
  const Index m = field.outputs();
  const ConstRow inverse_scale = scales.inverse();
  standardize(field.moments, prior, scales);

  field.slopes.set_zero(kLinearCandidates * m, p);
  fit_one_component(field);
  // With all components PLS is least squares, and the whitening needs that factor anyway.
  // The ridge keeps the scatter positive definite, unless a file was tampered with.
  if (cholesky(scatter_)) {
    invert_lower(scatter_, inverse_);
    multiply_by_transpose(cross_, inverse_, products_);
    multiply_into(products_, inverse_, field.slopes, kAllComponents * m);
    const double root_weight = std::sqrt(field.moments.weight);
    for (Index i = 0; i < p; ++i) {
      const double factor = root_weight * inverse_scale[i];
      for (Index j = i; j < p; ++j) field.whitening(i, j) = factor * inverse_(j, i);
    }
  }
  for (const Candidate candidate : {kOneComponent, kAllComponents}) {
    for (Index i = 0; i < m; ++i) {
      Row slope = field.slopes.row(candidate * m + i);
      slope = prior.row(i) + slope * inverse_scale;
      // A prior from a time of vastly smaller scales can overflow.
      if (!(slope.abs().sum() <= kLargestSample / kSmallestScale)) slope = 0;
    }
  }
  field.anchor_x = field.moments.mean_x;
  field.anchor_y = field.moments.mean_y;
  field.unsolved = 0;
}

void FieldSolver::standardize(const Moments& moments, const Table& prior, const Scales& scales) {
  const ConstRow inverse = scales.inverse();
  scatter_ = moments.xx;
  mirror_triangle(scatter_);
  multiply(prior, scatter_, cross_);
  for (Index i = 0; i < cross_.rows(); ++i) {
    cross_.row(i) = (moments.yx.row(i) - cross_.row(i)) * inverse;
  }
  for (Index j = 0; j < scatter_.rows(); ++j) scatter_.row(j) *= inverse[j] * inverse;
  auto diagonal = scatter_.matrix().diagonal().array();
  diagonal += ridge(scatter_.rows()) + kRelativeRidge * diagonal.mean();
}

// Each output is regressed on the score along its own covariance u with the inputs, which gives the
// slope u · uᵀu / uᵀSu.
void FieldSolver::fit_one_component(Field& field) {
  multiply(cross_, scatter_, products_);
  for (Index i = 0; i < cross_.rows(); ++i) {
    const double score_scatter = dot(cross_.data(i), products_.data(i), cross_.stride());
    if (!(score_scatter > 0)) continue;
    field.slopes.row(kOneComponent * cross_.rows() + i) =
        squared_norm(cross_.data(i), cross_.stride()) / score_scatter * cross_.row(i);
  }
}

}  // namespace localdr::online
