#pragma once

#include "online/blend.hpp"

namespace localdr::online {

/// Raises an alarm when the current context may no longer hold. A sudden change shows in its
/// errors. A gradual one does not, as the model absorbs it sample by sample, but it shows in the
/// fields that the stream comes back to. An alarm need not be sure: a `Trial` follows.
///
/// An output's peak is its largest error of late. An error of several peaks is a surprise, and a
/// run is a stretch in which surprising or wild readings outweigh the ordinary ones.
class ChangeWatch {
 public:
  explicit ChangeWatch(Index outputs);

  /// Call it with each sample. Returns whether its error is well above any of late. Until the
  /// context is `settled`, only wild samples, which the `GlitchFilter` holds back, raise an alarm.
  bool judge(const ConstRow& y, const Estimate& estimate, const Model& model, bool settled,
             bool wild, double weight);
  /// Call it before a settled context learns a sample.
  void hear_revisited_field(const Model& model, const Blend& blend, const ConstRow& target,
                            Index number, double weight);
  /// Whether the last unusual reading followed another.
  bool is_in_run() const { return run_ > 1; }
  /// Whether readings have been out of the ordinary for too long to be an accident.
  bool alarmed() const { return run_ >= kAlarmRun || drift_ >= kAlarmRevisits; }
  /// Whether the outputs made no jump on the way to the alarm.
  bool came_smoothly(const Context& context) const {
    return run_ >= kAlarmRun ? began_smoothly_ : is_continuous(context);
  }
  /// Whether the last sample took a continuous stream to unknown ground, in one jump.
  bool jumped_away() const { return jumped_away_; }

  /// Call it when a new context begins. `was_settled` tells of the one that it replaces.
  void note_new_context(bool was_settled);
  /// Call it when an older context takes over again. After a false alarm, errors of that size will
  /// raise no other.
  void note_return(bool false_alarm);
  /// Whether a context's estimate is as good as was usual before the last alarm.
  bool finds_ordinary(const ConstRow& y, const Estimate& estimate, const Context& context) const;
  /// Whether it lacks the kind of error that raised the last alarm.
  bool belies_alarm(const ConstRow& y, const Estimate& estimate, const Context& context) const;

  void clear();
  Record record() const;
  void restore(const Record& record);

 private:
  /// Whether successive samples are alike, as in a control loop.
  bool is_continuous(const Context& context) const;
  bool is_surprising(const ConstRow& y, const ConstRow& size, const Estimate& estimate,
                     const Model& model);
  void follow_peaks(const ConstRow& size, double weight);

  /// The weight of the samples judged since the stream began, or last jumped away.
  double weight_ = 0;
  /// Unusual readings less a share of the ordinary ones, and never below 0.
  double run_ = 0;
  /// The same for revisited fields. Below 0, it counts the samples until they are heard again.
  double drift_ = 0;
  /// The samples for which surprises are still to be overlooked.
  double grace_ = 0;
  bool was_wild_ = false;
  bool began_smoothly_ = false;
  bool jumped_away_ = false;
  /// Whether the last alarm came from a run, and not from revisited fields.
  bool was_sudden_ = false;

  Table last_y_;
  /// The mean squared difference of successive outputs, of late.
  Table squared_steps_;
  /// Each output's peak, without the present run and with it.
  Table peaks_;
  Table run_peaks_;
  /// The same two at the last alarm.
  Table peaks_before_alarm_;
  Table peaks_of_alarm_;
};

}  // namespace localdr::online
