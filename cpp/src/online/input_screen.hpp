#pragma once

#include "online/scales.hpp"

namespace localdr::online {

/// Keeps wild inputs out of the scales until they have become too common to be glitches. If they
/// went in at any weight, each would widen the bound by which the next is judged.
class InputScreen {
 public:
  enum class Verdict {
    kAccept,
    kSetApart,  // a wild input, which may be a new region: only fields out there may learn it
    kSkip,
  };

  explicit InputScreen(Index inputs) : first_moves_(1, inputs), landing_(1, inputs) {}

  /// Call it with each sample.
  Verdict judge(const ConstRow& x, const Scales& scales);
  void clear();

  Record record() const;
  void restore(const Record& record);

 private:
  bool sets_apart(const ConstRow& x, const Scales& scales);

  /// For each input that has never varied, the samples in which it has moved.
  Table first_moves_;
  /// The evidence that the inputs range wider than their scales.
  double roaming_ = 0;
  /// Whether the last input was wild, and the first of that run.
  bool away_ = false;
  Table landing_;
};

}  // namespace localdr::online
