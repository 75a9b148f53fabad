#include "regression/engine/estimates.hpp"

#include <algorithm>
#include <numeric>

namespace localdr {

Request Request::up_to(Index count) {
  Request request{std::vector<Index>(count)};
  std::iota(request.counts.begin(), request.counts.end(), 1);
  return request;
}

void Estimates::resize(const Request& request, const TrainingSet& set) {
  const auto entries = size_of(request.counts);
  predictions.resize(entries, set.outputs());
  components.resize(entries);
  t2.resize(entries);
  varies.resize(set.outputs());
  iterations = 0;
  if (!request.diagnostics) return;
  q_residuals.resize(entries);
  slopes.resize(entries * set.outputs(), set.inputs());
}

void Projector::center(const double* x, const double* x_anchor, const double* x_mean) {
  centered_.resize(1, set_.inputs());
  set_.x_scaling.offset(x, x_anchor, centered_.data());
  centered_.row() -= ConstRow(x_mean, set_.inputs());
}

void Projector::project(const LatentModel& model) {
  scores_.resize(1, model.count());
  dot_rows(model.rotations, model.count(), centered_.data(), scores_.data());
}

void Projector::estimate(const LatentModel& model, Index anchor, const double* y_mean,
                         const Request& request, Index i, Estimates& out) {
  const Index k = out.components[i] = std::min(request.counts[i], model.count());
  out.t2[i] = model.t2(scores_.data(), k);
  double* prediction = out.predictions.data(i);
  combine_rows(scores_.data(), model.output_loadings, k, prediction);
  for (Index j = 0; j < set_.outputs(); ++j)
    prediction[j] = set_.targets.value_at(anchor, j, y_mean[j] + prediction[j]);
  if (!request.diagnostics) return;

  model.slopes(k, out.slopes, i * set_.outputs());
  sum_.resize(1, set_.inputs());
  combine_rows(scores_.data(), model.loadings, k, sum_.data());
  out.q_residuals[i] = (centered_.row() - sum_.row()).square().sum();
}

}  // namespace localdr
