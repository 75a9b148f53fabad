#include "regression/fallback.hpp"

#include <algorithm>

namespace localdr {

double Fallback::remoteness(const Estimates& local, Index i) {
  const bool any_varies = std::count(local.varies.begin(), local.varies.end(), 1) > 0;
  const auto k = static_cast<double>(local.components[i]);
  return any_varies && k > 0 ? local.t2[i] / k : 0;
}

double Fallback::local_share(double remoteness, double trust) {
  const double ratio = remoteness <= trust ? 1 : trust / remoteness;
  return ratio * ratio;
}

double Fallback::local_share(const Estimates& local, Index i) const {
  return global_ ? local_share(remoteness(local, i), trust_) : 1;
}

void Fallback::predict(const Query& query, Index i, double* prediction) {
  const Estimates& local = query.estimates;
  const double share = local_share(local, i);
  global_prediction_.resize(set_.outputs());
  if (share < 1) global_->predict(set_, query.x, global_prediction_.data(), workspace_);
  for (Index j = 0; j < set_.outputs(); ++j) {
    const double g = local.varies[j] != 0 ? share : 1;
    prediction[j] = finite(g * local.predictions(i, j) + (1 - g) * global_prediction_[j]);
  }
}

void Fallback::add_slopes(const Query& query, Index i, double weight, double* slopes) const {
  const Estimates& local = query.estimates;
  const Index p = set_.inputs();
  const Index q = set_.outputs();
  for (Index j = 0; j < q; ++j) {
    const double g = local.varies[j] != 0 ? local_share(local, i) : 1;
    axpy(weight * g, local.slopes.data(i * q + j), slopes + j * p, p);
    if (g < 1) axpy(weight * (1 - g), global_->slopes().data(j), slopes + j * p, p);
  }
}

void Fallback::blend(const Query& query, Index i, LocalModel& model) {
  const double g = local_share(query.estimates, i);
  if (g == 1) return;
  global_prediction_.resize(set_.outputs());
  global_->predict(set_, model.center.data(), global_prediction_.data(), workspace_);
  for (Index j = 0; j < set_.outputs(); ++j) {
    if (query.estimates.varies[j] == 0) continue;
    workspace_.row() = global_->slopes().row(j);
    set_.to_original_units(j, workspace_.row());
    model.coef.row(j) = g * model.coef.row(j) + (1 - g) * workspace_.matrix();
    model.center_prediction[j] = g * model.center_prediction[j] + (1 - g) * global_prediction_[j];
  }
  model.intercept = model.center_prediction - model.coef.lazyProduct(model.center);
}

}  // namespace localdr
