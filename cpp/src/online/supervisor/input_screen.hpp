#pragma once

#include "online/learner/scales.hpp"
#include "online/supervisor/steps.hpp"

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

  explicit InputScreen(Index inputs) : landing_(1, inputs), last_(1, inputs) {}

  void clear();
  /// Call it with each sample.
  Verdict judge(const ConstRow& x, const Scales& scales, Steps& steps);

  void archive(Archive& archive);

 private:
  bool sets_apart(const ConstRow& x, const Scales& scales, const Steps& steps);

  /// The evidence that the inputs range wider than their scales.
  double roaming_ = 0;
  /// Whether the last input was wild, and the first of that run.
  bool away_ = false;
  Table landing_;
  /// The last input, and the small steps in a row that have led it away from the landing.
  Table last_;
  double glide_ = 0;
};

}  // namespace localdr::online
