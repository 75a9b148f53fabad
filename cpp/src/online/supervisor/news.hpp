#pragma once

#include "online/learner/atlas.hpp"

namespace localdr::online {

/// A stream that brings less news than this with each sample is at rest.
constexpr double kSlowestPace = 0.005;

/// Counts a sample of a continuous stream by the distance that it adds to the path, so that a
/// motion teaches as much at any rate of sampling, and a rest teaches nothing.
///
/// The path is that of an anchor, which follows the smoothed input with a dead band. Noise stays
/// within the band, and so adds nothing.
class News {
 public:
  explicit News(Index inputs) : smoothed_(1, inputs), anchor_(1, inputs) {}

  void start(const ConstRow& x);
  /// From 0 to 1. A sample of a stream that is not `continuous` counts in full.
  double measure(const ConstRow& x, const Atlas& atlas, bool continuous);
  /// Whether the last sample completed a unit of news, or a long wait for one.
  bool completes_unit() const { return gathered_ == 0; }

  void archive(Archive& archive);

 private:
  Table smoothed_;
  Table anchor_;
  double gathered_ = 0;
};

}  // namespace localdr::online
