#pragma once

#include "io/record.hpp"

namespace localdr::online {

/// Tells a rare event from glitches, for one field. Glitches fall anywhere, whereas an event keeps
/// coming in one place. It is a sequential test of "kEventRate of the samples here
/// are wild" against "no more here than anywhere".
class Recurrence {
 public:
  void add_ordinary(double weight);
  /// `size` is the sample's largest error, and `number` its place in the stream. Returns whether
  /// such samples have been shown to belong here.
  bool add_wild(double size, Index number, double glitch_rate, double weight);

  Record record() const;
  void restore(const Record& record);

 private:
  double log_odds_ = 0;
  /// It follows the size of the wild errors here, in bounded steps, so that a glitch which happens
  /// to fall on an event is not let in.
  double size_ = 0;
  /// The place of the last wild sample in the stream.
  Index number_ = 0;
};

}  // namespace localdr::online
