#pragma once

// The words that this folder uses:
//
// field      A local linear model with the moments of the samples near its center.
// level      Fields of one size. Level 0 is the root, one field that reaches everywhere, and each
//            further level is finer.
// context    One state of the world, with its own levels. A change in the world opens a new one.
// standalone A context without a parent, which learns the outputs themselves.
// news       What a sample adds to the path of a continuous stream. An independent sample adds 1.

#include <algorithm>
#include <cmath>
#include <vector>

#include "online/learner/atlas.hpp"
#include "online/learner/context.hpp"
#include "online/learner/field.hpp"

namespace localdr::online {

/// All that a prediction reads.
struct Model {
  Model(Index inputs, Index outputs, const Vector& input_scale)
      : origin(1, inputs),
        scales(inputs, input_scale),
        atlas(inputs),
        contexts(kContexts, ContextState(outputs)) {}

  Index inputs() const { return origin.cols(); }
  Index outputs() const { return contexts.front().mean.cols(); }
  const ContextState& context() const { return contexts[current]; }
  ContextState& context() { return contexts[current]; }
  /// The current context, or its parent if it has one.
  int standalone() const { return context().parent == kNoContext ? current : context().parent; }

  /// Gives up all fields and scales, and makes context 0 the current one.
  void clear();
  /// Frees a context for a new one. It is an unused one, or else the one that has learned least,
  /// but never `parent`, `spared` or the parent of that.
  int vacate_context(int parent, int spared);
  /// Frees a context and its children.
  void give_up(int context);

  /// What is left of a field's moments after the forgetting that they have yet to undergo.
  static double fading(const Field& field, const ContextState& context) {
    return field.stamp >= context.clock
               ? 1
               : std::exp2(std::max(field.stamp - context.clock, -kMostHalfLives));
  }

  void archive(Archive& archive, Index max_fields);

  /// The first sample. Inputs are taken relative to it, so that a large offset costs no digits.
  Table origin;
  Scales scales;
  Atlas atlas;
  /// The atlas tells which of them are in use, and by which context.
  std::vector<Field> fields;
  std::vector<ContextState> contexts;
  /// The context that learns and predicts.
  int current = 0;
};

}  // namespace localdr::online
