#include "regression/engine/fallback.hpp"

#include <algorithm>

namespace localdr {

FallbackRule FallbackRule::from(const Record& record, const TrainingSet& set) {
  FallbackRule rule{LinearFit(record.record("global"), set), record.number("remoteness_limit"),
                    record.flag("anchored")};
  require_intact(rule.remoteness_limit > 0, "its fallback is out of range");
  return rule;
}

Record FallbackRule::record() const {
  return Record()
      .set("global", global.record())
      .set("remoteness_limit", remoteness_limit)
      .set("anchored", anchored);
}

double remoteness(const Estimates& local, Index i) {
  const bool any_varies = std::count(local.varies.begin(), local.varies.end(), 1) > 0;
  const auto k = static_cast<double>(local.components[i]);
  return any_varies && k > 0 ? local.t2[i] / k : 0;
}

double local_share(double remoteness, double limit) {
  const double ratio = remoteness <= limit ? 1 : limit / remoteness;
  return ratio * ratio;
}

// One other row usually rules out every column.
void find_flat_columns(const TrainingSet& set, const Neighborhood& nearby,
                       std::vector<Index>& columns) {
  const auto row_at = [&](Index i) { return set.x.row(nearby.rows[i]); };
  const auto next_after = [&](Index i) {
    const auto has_weight = [](double weight) { return weight > 0; };
    return std::find_if(nearby.weights.begin() + i + 1, nearby.weights.end(), has_weight) -
           nearby.weights.begin();
  };
  const Index start = next_after(-1);
  Index i = next_after(start);
  const double* first = row_at(start);
  const double* second = i < nearby.size() ? row_at(i) : first;
  columns.clear();
  for (Index c = 0, p = set.inputs(); c < p; ++c) {
    if (second[c] == first[c] && set.x_scaling.varies(c)) columns.push_back(c);
  }
  for (; i < nearby.size() && !columns.empty(); i = next_after(i)) {
    const auto differs = [&](Index c) { return row_at(i)[c] != first[c]; };
    columns.erase(std::remove_if(columns.begin(), columns.end(), differs), columns.end());
  }
}

double Fallback::share(Index i) const {
  return rule_ ? local_share(remoteness(query_->estimates, i), rule_->remoteness_limit) : 1;
}

void Fallback::start(const Query& query) {
  query_ = &query;
  at_neighbor_.resize(set_.outputs());
  global_prediction_.resize(set_.outputs());
  borrowed_.assign(set_.outputs(), 0.0);
  if (!rule_) return;
  find_flat_columns(set_, query.neighborhood, flat_columns_);
  if (flat_columns_.empty()) return;
  workspace_.resize(1, set_.inputs());
  set_.x_scaling.offset(query.x, set_.x.row(query.neighborhood.heaviest()), workspace_.data());
  for (Index j = 0; j < set_.outputs(); ++j) {
    if (query.estimates.varies[j] == 0) continue;
    for (const Index c : flat_columns_)
      borrowed_[j] += rule_->global.slopes()(j, c) * workspace_(0, c);
    borrowed_[j] = clamp_to_finite(borrowed_[j] * set_.targets.scaling.units()[j]);
  }
}

// Under a narrow kernel a few rows hold all the weight. Their variance is then no measure of the
// data's range, and every query looks remote, so the global model must not lose sight of them.
void Fallback::predict_globally(Index i) {
  constexpr double kWeightWorthALook = 1e-9;
  rule_->global.predict(set_, query_->x, global_prediction_.data(), workspace_);
  const Neighborhood& nearby = query_->neighborhood;
  const auto unknowns = static_cast<double>(query_->estimates.components[i] + 1);
  const double pull = std::min(2 - nearby.effective_sample_size() / unknowns, 1.0);
  if (!rule_->anchored || pull <= 0) return;
  for (Index n = 0; n < nearby.size(); ++n) {
    if (nearby.weights[n] < kWeightWorthALook) continue;
    rule_->global.predict(set_, set_.x.row(nearby.rows[n]), at_neighbor_.data(), workspace_);
    for (Index j = 0; j < set_.outputs(); ++j) {
      const double residual =
          clamp_to_finite(set_.targets.value(nearby.rows[n], j) - at_neighbor_[j]);
      global_prediction_[j] =
          clamp_to_finite(global_prediction_[j] + pull * nearby.weights[n] * residual);
    }
  }
}

void Fallback::predict(Index i, double* prediction) {
  const Estimates& local = query_->estimates;
  const double local_part = share(i);
  if (local_part < 1) predict_globally(i);
  for (Index j = 0; j < set_.outputs(); ++j) {
    const double g = local.varies[j] != 0 ? local_part : 1;
    prediction[j] = clamp_to_finite(g * clamp_to_finite(local.predictions(i, j) + borrowed_[j]) +
                                    (1 - g) * global_prediction_[j]);
  }
}

void Fallback::slopes(Index i, Table& out) const {
  const Estimates& local = query_->estimates;
  const double g = share(i);
  out.set_zero(set_.outputs(), set_.inputs());
  for (Index j = 0; j < set_.outputs(); ++j) {
    if (local.varies[j] == 0) continue;
    out.row(j) = local.slopes.row(i * set_.outputs() + j);
    for (const Index c : flat_columns_) out(j, c) += rule_->global.slopes()(j, c);
    if (g < 1) out.row(j) = g * out.row(j) + (1 - g) * rule_->global.slopes().row(j);
  }
}

}  // namespace localdr
