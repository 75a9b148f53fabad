#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "online/atlas.hpp"
#include "online/field.hpp"

namespace localdr::online {

/// All that a prediction reads.
struct Model {
  Model(Index inputs, Index outputs, const Vector& input_scale, const Parts& model_parts)
      : parts(model_parts),
        origin(1, inputs),
        scales(inputs, outputs, input_scale),
        atlas(inputs) {}

  Index inputs() const { return origin.cols(); }
  Index outputs() const { return scales.output_variance().size(); }

  /// What is left of a field's moments after the forgetting that they have yet to undergo.
  double fading(const Field& field) const {
    return field.stamp >= clock ? 1 : std::exp2(std::max(field.stamp - clock, -kOblivion));
  }

  /// After this many half-lives nothing is left that matters, and more would underflow.
  static constexpr double kOblivion = 64;

  Parts parts;
  /// The first sample. Inputs are taken relative to it, so that a large offset costs no digits.
  Table origin;
  Scales scales;
  Atlas atlas;
  /// The first `atlas.size()` are in use.
  std::vector<Field> fields;
  /// Time in half-lives. It stays at 0 without forgetting.
  double clock = 0;
};

}  // namespace localdr::online
