#pragma once

#include "regression/stack/view.hpp"

namespace localdr {

/// A narrow family is the global member and one local one. It serves for a band or for weighted
/// columns, where the other members add time and no accuracy. A full one has all the PLS members.
enum class Breadth { kNarrow, kFull, kWithKernels };

/// A view on which to try a family. A *focused* one weighs its columns by what they say about y, so
/// each fold must learn it anew.
struct Proposal {
  bool is_focused() const { return focus_rounds > 0; }
  /// The view with the weights that the rows present in `targets` give. Each round fits global PLS,
  /// and weighs each column by the size of the slopes around it.
  View focused(const Samples& samples, const Targets& targets) const;

  View view;
  Breadth breadth = Breadth::kFull;
  Index focus_rounds = 0;
  Index focus_components = 0;
};

}  // namespace localdr
