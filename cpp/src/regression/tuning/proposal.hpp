#pragma once

#include "regression/stack/view.hpp"
#include "regression/tuning/global_fits.hpp"

namespace localdr {

/// How many threads may each work on copies of these rows.
inline Index copies_at_once(const RowStore& rows) {
  constexpr Index kValuesInAll = 8'000'000;
  return kValuesInAll / rows.matrix().size();
}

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
  /// The weights that each fold's rows give, or no rows if it is not focused. Each round fits
  /// global PLS, and weighs each column by the size of the slopes around it.
  Table column_weights(FoldFitter& folds) const;
  /// Takes the compact view where there is one, and the trials would give the same on it.
  void compact(const Samples& samples);
  /// The view with the weights that the rows present in `targets` give.
  View focused(const Samples& samples, const Targets& targets) const;

  View view;
  Breadth breadth;
  Index focus_rounds = 0;
  Index focus_components = 0;
};

}  // namespace localdr
