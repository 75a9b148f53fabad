#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/model.hpp"

namespace localdr::online {

/// Finds a glitch among the very first samples, such as a derivative taken from an unset previous
/// value. No scale was known to judge it by when it came, and it would set the scales for good.
class Startup {
 public:
  Startup(Index inputs, Index outputs) : x_bounds_(2, inputs), y_bounds_(2, outputs) {}

  /// Call it with each sample and its number, from 1. True at most once: if the samples that
  /// followed the first few have spanned only a sliver of some column's scale.
  bool was_false(const SampleView& x, const SampleView& y, Index number, const Model& model);

  Record record() const;
  void restore(const Record& record);

 private:
  /// The least values, then the greatest.
  Table x_bounds_;
  Table y_bounds_;
};

}  // namespace localdr::online
