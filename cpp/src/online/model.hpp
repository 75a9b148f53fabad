#pragma once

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
  /// The current context, or its parent if it has one.
  int standalone() const { return context().parent == kNoContext ? current : context().parent; }
  /// The share of recent samples that fell on ground which either of those two has long known.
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
               : std::exp2(std::max(field.stamp - context.clock, -kOblivion));
  }

  Record record() const;
  void restore(const Record& record, Index max_fields);

  /// After this many half-lives nothing is left that matters, and more would underflow.
  static constexpr double kOblivion = 64;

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
