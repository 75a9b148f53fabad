#pragma once

#include "io/record.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

/// A sample with a wild error.
struct WildSample {
  /// Each output's error, and the bound beyond which that is wild.
  ConstRow error;
  ConstRow bound;
  /// The output that exceeds its bound by the largest factor.
  Index worst;
  /// Its place in the stream, and the runs of wild samples that have begun up to there.
  Index number;
  Index onsets;
  /// Its weight if it begins a run, or else 0: a run falls in one place whatever its cause.
  double vote;
};

/// Tells an event from glitches, for one place in the inputs. An event errs the same way
/// each time, and comes here more often than elsewhere. Glitches fall anywhere, however many they
/// are, so each return is weighed against the rate in the whole stream since the last one.
class Recurrence {
 public:
  /// Call it with each sample that falls here.
  void visit() { visits_ += number_ > 0 ? 1 : 0; }
  /// Then call this if the sample is wild. Returns whether such errors are known to belong here.
  bool add(const WildSample& sample);

  Record record() const;
  void restore(const Record& record, Index outputs);

 private:
  bool is_like_the_last(const WildSample& sample) const;
  double evidence(const WildSample& sample) const;

  double log_odds_ = 0;
  /// The event's output, and its error. That follows in bounded steps, so that a glitch which
  /// happens to fall on the event is not let in.
  Index output_ = 0;
  double error_ = 0;
  /// The last run of its kind that began here, and the samples here since then.
  Index number_ = 0;
  Index onsets_ = 0;
  Index visits_ = 0;
};

}  // namespace localdr::online
