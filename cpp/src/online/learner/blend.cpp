#include "online/learner/blend.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace localdr::online {
namespace {

// A full model outgrows the processor's cache. Asking for all the fields near a point at once lets
// the waits overlap.
void prefetch([[maybe_unused]] const Field& field) {
#if defined(__GNUC__)
  for (const Table* table : {&field.anchor_x, &field.anchor_y, &field.slopes, &field.whitening,
                             &field.shares, &field.variance}) {
    __builtin_prefetch(table->data());
  }
#endif
}

}  // namespace

Blend::Blend(const Model& model, const Query& query, int context)
    : model_(model),
      context_(model.contexts[context]),
      guard_bound_(guard_bound(model.inputs())),
      x_(query.x()),
      nearest_(query.nearest(context)),
      root_{1, {{{context_.root, 0}}}, {kNoField, squared_reach(0)}},
      estimates_(model.outputs()) {
  for (Scratch& value : values_) value.resize(model.outputs());
  for (int level = 1; level <= kLevels; ++level) {
    for (int k = 0; k < nearest_[level].count; ++k) prefetch(field(level, k));
  }
  start_at_root();
}

double Blend::guard(const Field& field, const Scratch& dx) const {
  Scratch whitened(model_.inputs());
  const double square = field.squared_mahalanobis(dx, whitened);
  if (square <= guard_bound_) return 1;
  return guard_bound_ / std::min(std::numeric_limits<double>::max(), square);
}

// The root has nothing coarser to give way to. Outside its data it holds the value that it had at
// the edge, and its standard deviation grows with the distance, as the error of that would.
void Blend::start_at_root() {
  const Field& root = field(0, 0);
  Scratch dx(model_.inputs());
  dx.row() = x_.row() - root.anchor_x.row();
  const double share = guard(root, dx);
  activations_[0][0] = std::sqrt(share);
  dx.row() *= activations_[0][0];
  root.predict(dx, root.anchor_y.row(), estimates_.best.mean);
  estimates_.best.variance.row() =
      root.variance.row() + ((1 / share - 1) * context_.spread()).min(kLargestError);
  estimates_.settled.assign(estimates_.best);
}

void Blend::refine(int level) {
  activate(level);
  if (nearest_[level].count == 0) return;
  const Scratch lag(estimates_.settled.mean.row() - mean());
  combine(level);

  Shares shares = activations_[level];
  double total = 1;
  for (int k = 0; k < nearest_[level].count; ++k) {
    const double age = std::max(0.0, context_.path - field(level, k).birth) / kPassage;
    if (age < 1) shares[k] *= age * age * age * age;
    total -= activations_[level][k] - shares[k];
  }
  is_settled_ = is_settled_ && total == 1;
  if (is_settled_) return estimates_.settled.assign(estimates_.best);
  for (int k = 0; k < nearest_[level].count; ++k) {
    shares[k] /= total;
    values_[k].row() += field(level, k).shares.row(kCoarse) * lag.row();
  }
  mix(level, shares, coarse_shares_[level] / total, estimates_.settled);
}

void Blend::activate(int level) {
  const Nearest& nearest = nearest_[level];
  auto& activations = activations_[level];
  Scratch dx(model_.inputs());
  double total = kCoarseWeight;
  for (int k = 0; k < nearest.count; ++k) {
    const Field& neighbor = field(level, k);
    dx.row() = x_.row() - neighbor.anchor_x.row();
    const double taper = 1 - nearest.neighbors[k].squared_distance / squared_reach(level);
    const double weight = neighbor.moments.weight * Model::fading(neighbor, context_);
    activations[k] = nearest.weight(k) * taper * taper * weight / (weight + kHalfTrustWeight) *
                     guard(neighbor, dx);
    total += activations[k];
  }
  for (int k = 0; k < nearest.count; ++k) activations[k] /= total;
  coarse_shares_[level] = kCoarseWeight / total;
}

void Blend::combine(int level) {
  Scratch dx(model_.inputs());
  for (int k = 0; k < nearest_[level].count; ++k) {
    dx.row() = x_.row() - field(level, k).anchor_x.row();
    field(level, k).predict(dx, mean(), values_[k]);
  }
  mix(level, activations_[level], coarse_shares_[level], estimates_.best);
}

void Blend::mix(int level, const Shares& shares, double coarse_share, Estimate& estimate) const {
  const int count = nearest_[level].count;
  for (Index i = 0; i < model_.outputs(); ++i) {
    // As a step from the coarser value, so that a constant output is reproduced exactly.
    double step = 0;
    for (int k = 0; k < count; ++k) step += shares[k] * (values_[k][i] - estimate.mean[i]);
    const double mean = estimate.mean[i] += step;

    // The variance is that of a mixture. A field's own errors were measured near the motion that it
    // has seen, and away from that motion it is the disagreement that tells.
    const auto square = [](double difference) {
      return std::min(kLargestError, difference * difference);
    };
    double variance = coarse_share * (estimate.variance[i] + square(step));
    for (int k = 0; k < count; ++k) {
      variance += shares[k] * (field(level, k).variance(0, i) + square(values_[k][i] - mean));
    }
    estimate.variance[i] = variance;
  }
}

double Blend::passed_on(int level, Index output) const {
  double share = 1;
  for (int k = 0; k < nearest_[level].count; ++k) {
    share -= activations_[level][k] * (1 - field(level, k).shares(kCoarse, output));
  }
  return share;
}

void Blend::refine_slopes(int level, Table& slopes) const {
  for (Index i = 0; i < slopes.rows(); ++i) {
    Row(slopes.data(i), slopes.stride()) *= level == 0 ? 0 : passed_on(level, i);
  }
  for (int k = 0; k < nearest(level).count; ++k) {
    field(level, k).add_slopes(activations_[level][k], 0, slopes.rows(), slopes.out());
  }
}

void Blend::add_log_guard_gradient(const Field& field, Scratch& gradient) const {
  const Index p = model_.inputs();
  Scratch dx(p);
  Scratch whitened(p);
  dx.row() = x_.row() - field.anchor_x.row();
  const double square = field.squared_mahalanobis(dx, whitened);
  if (square <= guard_bound_) return;
  whitened.row() *= -2 / square;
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
    if (neighbor.field == kNoField) return;
    sum.row() += 4 * factor * (x_.row() - model_.atlas.center(neighbor.field));
  };
  add(-1 / (squared_reach(level) - nearest.neighbors[k].squared_distance), nearest.neighbors[k]);
  if (k > 0) {
    add(-1 / nearest.margin(k), nearest.neighbors[k]);
    add(1 / nearest.margin(0), nearest.neighbors[0]);
    add(1 / nearest.margin(k) - 1 / nearest.margin(0), nearest.horizon);
  }
  model_.atlas.apply_metric(sum, gradient);
  add_log_guard_gradient(field(level, k), gradient);
}

// By the chain rule, each level adds its own terms times the share that the finer levels pass on.
void Blend::add_derivative(JacobianOut& jacobian) {
  const Index p = model_.inputs();
  Scratch slope(p);
  std::array<Scratch, kNeighbors> gradients;
  for (Scratch& gradient : gradients) gradient.resize(p);
  for (int level = 1; level <= kLevels; ++level) activate(level);

  for (int level = 0; level <= kLevels; ++level) {
    const int count = nearest(level).count;
    if (count == 0) continue;
    if (level == 0) {
      gradients[0].row() = 0;
      add_log_guard_gradient(field(0, 0), gradients[0]);
    } else {
      combine(level);
      for (int k = 0; k < count; ++k) log_activation_gradient(level, k, gradients[k]);
    }
    for (Index i = 0; i < model_.outputs(); ++i) {
      slope.row() = 0;
      for (int k = 0; k < count; ++k) {
        field(level, k).add_slopes(activations_[level][k], i, 1, {slope.data(), 0});
        // The root's rise from its anchor is scaled by the square root of its guard.
        const double pull = level == 0 ? (mean()[i] - field(0, 0).anchor_y(0, i)) / 2
                                       : activations_[level][k] * (values_[k][i] - mean()[i]);
        axpy(pull, gradients[k].data(), slope.data(), padded(p));
      }
      double share = 1;
      for (int finer = level + 1; finer <= kLevels; ++finer) share *= passed_on(finer, i);
      jacobian.row(i).array() += share * slope.row();
    }
  }
}

}  // namespace localdr::online
