#pragma once

#include "regression/stack/view.hpp"

namespace localdr {

/// A narrow family has the global PLS member and one local one. It serves for a band or for
/// weighted columns, where the other PLS members add time and no accuracy.
struct Breadth {
  bool is_narrow = false;
  bool has_kernels = false;
};

/// A view on which to try a family. A *focused* one weighs its columns by what they say about y, so
/// each fold must learn it anew.
struct Proposal {
  bool is_focused() const { return focus_rounds > 0; }
  /// The view with the weights that the rows present in `targets` give. Each round fits global PLS,
  /// and weighs each column by the size of the slopes around it.
  View focused(const Samples& samples, const Targets& targets) const;

  View view;
  Breadth breadth;
  Index focus_rounds = 0;
  Index focus_components = 0;
};

}  // namespace localdr
