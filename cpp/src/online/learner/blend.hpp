#pragma once

#include "online/learner/query.hpp"

namespace localdr::online {

/// What one context predicts by itself at one point, built from coarse to fine. It starts as the
/// root's, and each level replaces f by
///
///     (Σ aₖ fₖ + kCoarseWeight f) / (Σ aₖ + kCoarseWeight)
///
/// over its nearest fields, with predictions fₖ and activations aₖ. It lives on the stack.
class Blend {
 public:
  Blend(const Model& model, const Query& query, int context);

  /// Call it for levels 1 to kLevels in turn.
  void refine(int level);
  /// In place of refining: adds the derivative of the refined prediction to `jacobian`.
  void add_derivative(JacobianOut& jacobian);

  const Estimates& estimates() const { return estimates_; }
  ConstRow mean() const { return estimates_.best.mean.row(); }
  ConstRow variance() const { return estimates_.best.variance.row(); }

  /// The root is the one neighbour of level 0.
  const Nearest& nearest(int level) const { return level == 0 ? root_ : nearest_[level]; }
  /// The nearest field of `level`, or if it has none in reach, of the next level up that has.
  const Field& nearest_field(int level) const {
    while (nearest(level).count == 0) --level;
    return field(level, 0);
  }
  /// Turns the slopes at the level above into those at `level`, with the aₖ held fixed. `level`
  /// must have been refined.
  void refine_slopes(int level, Table& slopes) const;

 private:
  using Shares = std::array<double, kNeighbors>;

  const Field& field(int level, int k) const {
    return model_.fields[nearest(level).neighbors[k].field];
  }
  /// The factor that keeps a field from extrapolating: 1 inside its data, and falling as the
  /// inverse of the squared Mahalanobis distance outside.
  double guard(const Field& field, const Scratch& dx) const;
  void add_log_guard_gradient(const Field& field, Scratch& gradient) const;
  void log_activation_gradient(int level, int k, Scratch& gradient) const;
  void start_at_root();
  /// The two halves of `refine`: the aₖ, which need no prediction, and then the prediction.
  void activate(int level);
  void combine(int level);
  /// Replaces an estimate by its mixture with the fₖ, which have these shares.
  void mix(int level, const Shares& shares, double coarse_share, Estimate& estimate) const;
  /// The derivative of this level's prediction of an output by that of the level above.
  double passed_on(int level, Index output) const;

  const Model& model_;
  const ContextState& context_;
  const double guard_bound_;
  const Scratch& x_;
  const PerLevel<Nearest>& nearest_;
  Nearest root_;
  /// Each aₖ, divided by its level's denominator. For the root, the share of its slopes in use.
  PerLevel<Shares> activations_;
  /// What the aₖ of each level leave to the levels above.
  PerLevel<double> coarse_shares_;
  Estimates estimates_;
  /// Whether all fields so far were settled, so that both estimates are the same.
  bool is_settled_ = true;
  /// The fₖ of the level refined last.
  std::array<Scratch, kNeighbors> values_;
};

}  // namespace localdr::online
