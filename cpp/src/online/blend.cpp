#include "online/blend.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace localdr::online {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

double reach(int level) { return kSquaredReach * kSquaredRadii[level]; }

}  // namespace

Blend::Blend(const Model& model, const SampleView& x)
    : model_(model),
      guard_bound_(model.parts.guard
                       ? kGuardPerInput * static_cast<double>(model.inputs()) + kGuardMargin
                       : kLargest),
      x_(model.inputs()),
      mean_(model.outputs()),
      variance_(model.outputs()) {
  x_.row() = x.transpose().array().min(kLargestSample).max(-kLargestSample) - model.origin.row();
  model.atlas.search(x_, nearest_);
  for (Scratch& value : values_) value.resize(model.outputs());
  start_at_root();
}

double Blend::guard(const Field& field, const Scratch& dx) const {
  Scratch whitened(model_.inputs());
  const double strangeness = field.strangeness(dx, whitened);
  return strangeness <= guard_bound_ ? 1 : guard_bound_ / std::min(kLargest, strangeness);
}

// The root has nothing coarser to give way to. Outside its data it holds the value that it had at
// the edge, and its standard deviation grows with the distance, as the error of that would.
void Blend::start_at_root() {
  const Field& root = model_.fields[0];
  Scratch dx(model_.inputs());
  dx.row() = x_.row() - root.anchor_x.row();
  const double trust = guard(root, dx);
  activations_[0][0] = std::sqrt(trust);
  dx.row() *= activations_[0][0];
  root.predict(dx, root.anchor_y.row(), mean_);
  variance_.row() =
      root.variance.row() + ((1 / trust - 1) * model_.scales.output_variance()).min(kLargestError);
}

void Blend::refine(int level) {
  const Nearest& nearest = nearest_[level];
  auto& activations = activations_[level];
  Scratch dx(model_.inputs());
  double total = kCoarseWeight;
  for (int k = 0; k < nearest.count; ++k) {
    const Field& neighbor = field(level, k);
    dx.row() = x_.row() - neighbor.anchor_x.row();
    neighbor.predict(dx, mean(), values_[k]);
    const double taper = 1 - nearest.neighbors[k].squared_distance / reach(level);
    const double weight = neighbor.moments.weight * model_.fading(neighbor);
    activations[k] = nearest.weight(k) * taper * taper * weight / (weight + kHalfTrustWeight) *
                     guard(neighbor, dx);
    total += activations[k];
  }
  // As steps from the coarser value, so that a constant output is reproduced exactly.
  Scratch step(model_.outputs());
  step.row() = 0;
  for (int k = 0; k < nearest.count; ++k) {
    activations[k] /= total;
    step.row() += activations[k] * (values_[k].row() - mean());
  }
  mean_.row() += step.row();

  // That of a mixture. A field's own errors were measured along the motion that it has seen, and
  // off that motion it is the disagreement that tells.
  variance_.row() = kCoarseWeight / total * (variance() + step.row().square().min(kLargestError));
  for (int k = 0; k < nearest.count; ++k) {
    const auto disagreement = (values_[k].row() - mean()).square().min(kLargestError);
    variance_.row() += activations[k] * (field(level, k).variance.row() + disagreement);
  }
}

void Blend::refine_all() {
  for (int level = 1; level <= kLevels; ++level) refine(level);
}

void Blend::refine_slopes(int level, Index first, Index count, simd::Rows slopes) const {
  const int neighbors = nearest_[level].count;
  for (Index i = 0; i < count; ++i) {
    Row row(slopes.data + i * slopes.stride, padded(model_.inputs()));
    if (level == 0) {
      row = 0;
      continue;
    }
    double kept = 1;
    for (int k = 0; k < neighbors; ++k) {
      kept -= activations_[level][k] * (1 - field(level, k).shares(kCoarse, first + i));
    }
    row *= kept;
  }
  for (int k = 0; k < neighbors; ++k) {
    field(level, k).add_slopes(activations_[level][k], first, count, slopes);
  }
}

void Blend::add_log_guard_gradient(const Field& field, Scratch& gradient) const {
  const Index p = model_.inputs();
  Scratch dx(p);
  Scratch whitened(p);
  dx.row() = x_.row() - field.anchor_x.row();
  const double strangeness = field.strangeness(dx, whitened);
  if (strangeness <= guard_bound_) return;
  whitened.row() *= -2 / strangeness;
  dot_rows(field.whitening, p, whitened.data(), dx.data());
  gradient.row() += dx.row();
}

// log aₖ = 2 log margin(k) − 2 log margin(0) + 2 log taper + log guard + a constant, and the
// gradient of a squared distance is 2 M (x − center).
void Blend::log_activation_gradient(int level, int k, Scratch& gradient) const {
  const Nearest& nearest = nearest_[level];
  Scratch sum(model_.inputs());
  sum.row() = 0;
  const auto add = [&](double factor, const Neighbor& neighbor) {
    if (neighbor.field == Nearest::kNoField) return;
    sum.row() += 4 * factor * (x_.row() - model_.atlas.center(neighbor.field));
  };
  add(-1 / (reach(level) - nearest.neighbors[k].squared_distance), nearest.neighbors[k]);
  if (k > 0) {
    add(-1 / nearest.margin(k), nearest.neighbors[k]);
    add(1 / nearest.margin(0), nearest.neighbors[0]);
    add(1 / nearest.margin(k) - 1 / nearest.margin(0), nearest.horizon);
  }
  model_.atlas.apply_metric(sum, gradient);
  add_log_guard_gradient(field(level, k), gradient);
}

void Blend::differentiate(JacobianOut& jacobian) {
  const Index p = model_.inputs();
  Scratch slope(p);
  std::array<Scratch, kNeighbors> gradients;
  for (Scratch& gradient : gradients) gradient.resize(p);

  const Field& root = model_.fields[0];
  gradients[0].row() = 0;
  add_log_guard_gradient(root, gradients[0]);
  for (Index i = 0; i < model_.outputs(); ++i) {
    refine_slopes(0, i, 1, {slope.data(), 0});
    jacobian.row(i) = slope.row() + (mean_[i] - root.anchor_y(0, i)) / 2 * gradients[0].row();
  }

  for (int level = 1; level <= kLevels; ++level) {
    refine(level);
    const int count = nearest_[level].count;
    if (count == 0) continue;
    for (int k = 0; k < count; ++k) log_activation_gradient(level, k, gradients[k]);
    for (Index i = 0; i < model_.outputs(); ++i) {
      slope.row() = jacobian.row(i);
      refine_slopes(level, i, 1, {slope.data(), 0});
      for (int k = 0; k < count; ++k) {
        const double pull = activations_[level][k] * (values_[k][i] - mean_[i]);
        axpy(pull, gradients[k].data(), slope.data(), padded(p));
      }
      jacobian.row(i) = slope.row();
    }
  }
}

}  // namespace localdr::online
