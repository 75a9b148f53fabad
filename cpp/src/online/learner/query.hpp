#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/learner/model.hpp"

namespace localdr::online {

/// A point, the fields of every context that are near it, and what the model answers there. It
/// lives on the stack, and needs a model that has learned a sample.
class Query {
 public:
  Query(const Model& model, const SampleView& x);

  /// The point, relative to the model's origin.
  const Scratch& x() const { return x_; }
  const PerLevel<Nearest>& nearest(int context) const { return nearest_[context]; }

  /// What the current context estimates, with the doubt that an untried input adds.
  void predict(Estimate& out);
  void estimate(int context, Estimates& out);
  /// The estimate of a context that has no parent. It lasts until another is asked for.
  const Estimates& standalone(int context);

  void differentiate(JacobianOut& out) const;

 private:
  void blend(int context, Estimates& out) const;

  const Model& model_;
  Scratch x_;
  Neighborhood nearest_;
  int cached_context_ = kNoContext;
  Estimates cached_;
};

}  // namespace localdr::online
