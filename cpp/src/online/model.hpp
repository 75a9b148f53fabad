#pragma once

// The words that this folder uses:
//
// field      A local linear model with the moments of the samples near its center.
// level      Fields of one size. Level 0 is the root, one field that reaches everywhere, and each
//            further level is finer.
// context    One state of the world, with its own levels. A change in the world opens a new one,
//            which is on trial until it is confirmed or given up.
// standalone A context without a parent, which learns the outputs themselves.
// wild       An input or an error far larger than the stream's. It may be a glitch, or real.
// ground     A region of the inputs. It is familiar if old fields cover it.

#include <algorithm>
#include <cmath>
#include <vector>

#include "online/atlas.hpp"
#include "online/context.hpp"
#include "online/field.hpp"

namespace localdr::online {

/// All that a prediction reads.
struct Model {
  Model(Index inputs, Index outputs, const Vector& input_scale)
      : origin(1, inputs),
        scales(inputs, input_scale),
        atlas(inputs),
        contexts(kContexts, Context(inputs, outputs)) {}

  Index inputs() const { return origin.cols(); }
  Index outputs() const { return contexts.front().mean.cols(); }
  const Context& context() const { return contexts[current]; }
  Context& context() { return contexts[current]; }
  /// The current context, or its parent if it has one.
  int standalone() const { return context().parent == kNoContext ? current : context().parent; }
  /// The share of recent samples that fell near an old field of either of those two.
  double familiarity() const {
    return std::max(context().familiarity, contexts[standalone()].familiarity);
  }
  /// The context that `predict` uses.
  int believed() const { return confirmed ? current : trusted; }

  /// Gives up all fields and scales, and makes context 0 the current one.
  void clear();
  /// Makes a new context the current one, if need be in place of an old one. It has no root yet.
  Context& open_context(int parent, const ConstRow& y, double weight);
  /// Gives up the current context for an older one.
  void return_to(int index);

  /// What is left of a field's moments after the forgetting that they have yet to undergo.
  static double fading(const Field& field, const Context& context) {
    return field.stamp >= context.clock
               ? 1
               : std::exp2(std::max(field.stamp - context.clock, -kMostHalfLives));
  }

  Record record() const;
  void restore(const Record& record, Index max_fields);

  /// The first sample. Inputs are taken relative to it, so that a large offset costs no digits.
  Table origin;
  Scales scales;
  Atlas atlas;
  /// The atlas tells which of them are in use, and by which context.
  std::vector<Field> fields;
  std::vector<Context> contexts;
  /// The context that learns.
  int current = 0;
  /// The one that stands in for it: in `predict` until it is confirmed, and in the feed-forward
  /// command until it has earned its place. At first they are the same.
  int trusted = 0;
  bool confirmed = true;

 private:
  int expendable_context(int parent) const;
  void give_up(int index);
};

}  // namespace localdr::online
