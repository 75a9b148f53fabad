#include "online/learner/query.hpp"

#include "online/learner/blend.hpp"

namespace localdr::online {

Query::Query(const Model& model, const SampleView& x)
    : model_(model), x_(model.inputs()), cached_(model.outputs()) {
  x_.row() = x.transpose().array().min(kLargestSample).max(-kLargestSample) - model.origin.row();
  model.atlas.search(x_, nearest_);
}

void Query::blend(int context, Estimates& out) const {
  Blend blend(model_, *this, context);
  for (int level = 1; level <= kLevels; ++level) blend.refine(level);
  out.assign(blend.estimates());
}

const Estimates& Query::standalone(int context) {
  if (cached_context_ != context) blend(context, cached_);
  cached_context_ = context;
  return cached_;
}

void Query::estimate(int context, Estimates& out) {
  const int parent = model_.contexts[context].parent;
  if (parent == kNoContext) return out.assign(standalone(context));
  blend(context, out);
  out.add_parent(standalone(parent));
}

void Query::predict(Estimate& out) {
  Estimates both(model_.outputs());
  estimate(model_.current, both);
  out.assign(both.best);
  // Nothing is known of an input that has never moved, so the outputs may do anything.
  if (model_.scales.moves_a_constant(x().row())) {
    out.variance.row() += model_.context().spread();
  }
}

void Query::differentiate(JacobianOut& out) const {
  out.setZero();
  for (const int part : {model_.current, model_.context().parent}) {
    if (part != kNoContext) Blend(model_, *this, part).add_derivative(out);
  }
}

}  // namespace localdr::online
