#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/model.hpp"

namespace localdr::online {

/// The prediction at one point, built from coarse to fine. It starts as the root's, and each level
/// replaces f by
///
///     (Σ aₖ fₖ + kCoarseWeight f) / (Σ aₖ + kCoarseWeight)
///
/// over its nearest fields. It lives on the stack, and needs a model that has a root.
class Blend {
 public:
  Blend(const Model& model, const SampleView& x);

  /// Call it for levels 1 to kLevels in turn.
  void refine(int level);
  void refine_all();
  /// Does `refine_all`, and gives the derivative of the result.
  void differentiate(JacobianOut& jacobian);

  ConstRow mean() const { return mean_.row(); }
  /// The variance of the error.
  ConstRow variance() const { return variance_.row(); }

  /// The point, relative to the model's origin.
  const Scratch& x() const { return x_; }
  const Nearest& nearest(int level) const { return nearest_[level]; }
  /// Turns the slopes of `count` outputs, from `first` on, at the level above into those at
  /// `level`, with the aₖ held fixed. `level` must have been refined.
  void refine_slopes(int level, Index first, Index count, simd::Rows slopes) const;

 private:
  const Field& field(int level, int k) const {
    return model_.fields[nearest_[level].neighbors[k].field];
  }
  /// 1 inside the field's data, and falling as 1 / strangeness outside it.
  double guard(const Field& field, const Scratch& dx) const;
  void add_log_guard_gradient(const Field& field, Scratch& gradient) const;
  void log_activation_gradient(int level, int k, Scratch& gradient) const;
  void start_at_root();

  const Model& model_;
  const double guard_bound_;
  Scratch x_;
  PerLevel<Nearest> nearest_;
  /// Each aₖ, divided by its level's denominator. For the root, the share of its slopes in use.
  PerLevel<std::array<double, kNeighbors>> activations_;
  Scratch mean_;
  Scratch variance_;
  /// The fₖ of the level refined last.
  std::array<Scratch, kNeighbors> values_;
};

}  // namespace localdr::online
