#pragma once

#include "online/atlas.hpp"

namespace localdr::online {

/// Tells how long the input has stayed in one place, as each level sees it. Without this, an hour
/// at rest would outweigh all motion, shrink the scales, and with forgetting erase the model.
class Dwell {
 public:
  explicit Dwell(Index inputs) : anchors_(kLevels + 1, inputs) {}

  /// The weight of the next sample at each level: 1, or less during a long stay.
  PerLevel<double> observe(const Scratch& x, const Atlas& atlas);

  Record record() const;
  void restore(const Record& record);

 private:
  Table anchors_;
  PerLevel<Index> stays_{};
};

}  // namespace localdr::online
