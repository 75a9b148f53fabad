#include "regression/fallback.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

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

void Fallback::start(const Query& query) {
  query_ = &query;
  global_is_known_ = false;
  global_prediction_.resize(set_.outputs());
  borrowed_.assign(set_.outputs(), 0.0);
  if (!global_) return;
  find_flat_columns();
  if (flat_columns_.empty()) return;
  workspace_.resize(1, set_.inputs());
  set_.x_scaling.offset(query.x, set_.rows.x(query.neighborhood.heaviest()), workspace_.data());
  for (Index j = 0; j < set_.outputs(); ++j) {
    if (query.estimates.varies[j] == 0) continue;
    for (const Index c : flat_columns_) borrowed_[j] += global_->slopes()(j, c) * workspace_(0, c);
    borrowed_[j] = finite(borrowed_[j] * set_.y_scaling.units()[j]);
  }
}

// One other row usually rules out every column.
void Fallback::find_flat_columns() {
  const Neighborhood& nearby = query_->neighborhood;
  const double* first = nullptr;
  flat_columns_.resize(set_.inputs());
  std::iota(flat_columns_.begin(), flat_columns_.end(), 0);
  for (Index i = 0; i < nearby.size() && !flat_columns_.empty(); ++i) {
    if (nearby.weights[i] == 0) continue;
    const double* row = set_.rows.x(nearby.rows[i]);
    if (!first) first = row;
    const auto ruled_out = [&](Index c) { return row[c] != first[c] || !set_.x_scaling.varies(c); };
    flat_columns_.erase(std::remove_if(flat_columns_.begin(), flat_columns_.end(), ruled_out),
                        flat_columns_.end());
  }
}

void Fallback::predict(Index i, double* prediction) {
  const Estimates& local = query_->estimates;
  const double share = local_share(local, i);
  if (share < 1 && !std::exchange(global_is_known_, true)) {
    global_->predict(set_, query_->x, global_prediction_.data(), workspace_);
  }
  for (Index j = 0; j < set_.outputs(); ++j) {
    const double g = local.varies[j] != 0 ? share : 1;
    prediction[j] = finite(g * finite(local.predictions(i, j) + borrowed_[j]) +
                           (1 - g) * global_prediction_[j]);
  }
}

void Fallback::add_slopes(Index i, double weight, double* slopes) const {
  const Estimates& local = query_->estimates;
  const Index p = set_.inputs();
  const Index q = set_.outputs();
  const double g = local_share(local, i);
  for (Index j = 0; j < q; ++j, slopes += p) {
    if (local.varies[j] == 0) continue;
    axpy(weight * g, local.slopes.data(i * q + j), slopes, p);
    if (g < 1) axpy(weight * (1 - g), global_->slopes().data(j), slopes, p);
    for (const Index c : flat_columns_) slopes[c] += weight * g * global_->slopes()(j, c);
  }
}

void Fallback::blend(Index i, LocalModel& model) {
  if (!global_) return;
  const double g = local_share(query_->estimates, i);
  Vector at_center(set_.outputs());
  global_->predict(set_, model.center.data(), at_center.data(), workspace_);
  for (Index j = 0; j < set_.outputs(); ++j) {
    if (query_->estimates.varies[j] == 0) continue;
    workspace_.row() = global_->slopes().row(j);
    set_.to_original_units(j, workspace_.row());
    for (const Index c : flat_columns_) model.coef(j, c) = workspace_(0, c);
    if (g == 1) continue;
    model.coef.row(j) = g * model.coef.row(j) + (1 - g) * workspace_.matrix();
    model.center_prediction[j] = g * model.center_prediction[j] + (1 - g) * at_center[j];
  }
  model.intercept = model.center_prediction - model.coef.lazyProduct(model.center);
}

}  // namespace localdr
