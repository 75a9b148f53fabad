#include "online/change_watch.hpp"

#include <algorithm>
#include <utility>

#include "online/storage.hpp"

namespace localdr::online {
namespace {

// An expression for each output's bound, `factor` times its peak.
auto above(const Table& peaks, double factor, const Context& context) {
  return factor * peaks.row() + context.negligible_error();
}

}  // namespace

ChangeWatch::ChangeWatch(Index outputs)
    : last_y_(1, outputs),
      squared_steps_(1, outputs),
      peaks_(1, outputs),
      run_peaks_(1, outputs),
      peaks_before_alarm_(1, outputs),
      peaks_of_alarm_(1, outputs) {}

bool ChangeWatch::judge(const ConstRow& y, const Estimate& estimate, const Model& model,
                        bool settled, bool wild, double weight) {
  const Context& context = model.context();
  if (weight_ == 0) last_y_.row() = y;
  weight_ += weight;
  grace_ = std::max(0.0, grace_ - weight);
  Scratch sizes(y.size());
  sizes.row() = (y - estimate.mean.row()).abs();
  const ConstRow size = std::as_const(sizes).row();

  if (run_ == 0) began_smoothly_ = false;
  jumped_away_ = false;
  const bool surprising = settled && grace_ == 0 && is_surprising(y, size, estimate, model);
  if (jumped_away_) {
    weight_ = weight;
    drift_ = 0;
  }
  // A glitch may fall into a run that began smoothly, and must not be commanded with it.
  const auto leapt = size > context.scale() && (y - last_y_.row()).abs() > size / 2;
  if (wild && leapt.any()) began_smoothly_ = false;
  if (!wild) follow_peaks(size, weight);

  if (!wild && !was_wild_) {
    squared_steps_.row() += ((y - last_y_.row()).square() - squared_steps_.row()) / kStepMemory;
    flush(squared_steps_);
  }
  was_wild_ = wild;
  last_y_.row() = y;
  run_ = std::clamp(run_ + weight * (wild || surprising ? 1 : -kCalmingShare), 0.0, kAlarmRun);
  return surprising;
}

// Only the finest revisited field is heard, so that each sample counts once.
void ChangeWatch::hear_revisited_field(const Model& model, const Blend& blend,
                                       const ConstRow& target, Index number, double weight) {
  if (drift_ < 0) {
    drift_ = std::min(0.0, drift_ + weight);
    return;
  }
  if (run_ > 0 || grace_ > 0) return;
  if (drift_ == 0 && model.familiarity() < kRepeatingFamiliarity) return;
  for (int level = kLevels; level >= kCoarsestRevisitLevel; --level) {
    const Nearest& nearest = blend.nearest(level);
    for (int k = 0; nearest.learns(k); ++k) {
      const Field& field = model.fields[nearest.neighbors[k].field];
      const bool revisited = number - field.last_taught >= kAbsence;
      if (!revisited || field.moments.weight < kHalfTrustWeight) continue;
      Estimate estimate(model.outputs());
      field.best_guess(blend.x().row(), target, estimate.mean);
      estimate.variance.row() = field.variance.row();
      const bool wrong = model.context().is_contradicted(estimate, target);
      drift_ = std::clamp(drift_ + weight * (wrong ? 1 : -kCalmingShare), 0.0, kAlarmRevisits);
      return;
    }
  }
}

// A large error is no surprise if the stream has jumped to ground that the model does not claim to
// know, as where two recordings are joined. It is one if the model was sure, or if the same outputs
// suddenly come with other inputs, as when a load changes the acceleration that a torque gives.
bool ChangeWatch::is_surprising(const ConstRow& y, const ConstRow& size, const Estimate& estimate,
                                const Model& model) {
  const Context& context = model.context();
  const bool familiar = model.familiarity() > kAlertFamiliarity;
  if (!familiar && weight_ < kRoamingWeight) return false;
  if (run_ > 0) return (size > above(peaks_, kOrdinaryPeaks, context)).any();
  const auto bound = above(peaks_, familiar ? kSurprisingPeaks : kRoamingPeaks, context);
  const auto large = size > bound;
  if (!large.any()) return false;
  const auto leading = large && size / bound > kLeadingShare * (size / bound).maxCoeff();
  const bool jumped = (leading && (y - last_y_.row()).abs() > size / 2).any();
  began_smoothly_ = !jumped && is_continuous(context);
  if (began_smoothly_ ||
      (large && size > context.bound(estimate, kContradictingDeviations)).any()) {
    return true;
  }
  jumped_away_ = is_continuous(context);
  return false;
}

// The peaks stand still during a run, which would otherwise raise its own bound.
void ChangeWatch::follow_peaks(const ConstRow& size, double weight) {
  if (run_ == 0 && grace_ == 0) {
    const double kept = 1 - weight / std::min(kErrorPeakMemory, weight_ / 2 + 1);
    for (Index i = 0; i < size.size(); ++i) {
      double& peak = peaks_(0, i);
      const bool mature = weight_ > kMatureWeight && peak > 0;
      peak = std::max(kept * peak, mature ? std::min(size[i], kPeakGrowth * peak) : size[i]);
      if (peak < kSmallestScale) peak = 0;
    }
  }
  if (run_ == 0) run_peaks_ = peaks_;
  run_peaks_.row() = run_peaks_.row().max(size);
}

bool ChangeWatch::is_continuous(const Context& context) const {
  return (squared_steps_.row() < kContinuousStep * kContinuousStep * context.spread()).any();
}

void ChangeWatch::note_new_context(bool was_settled) {
  was_sudden_ = run_ >= kAlarmRun;
  run_ = drift_ = 0;
  if (!was_settled) return;
  peaks_before_alarm_ = peaks_;
  peaks_of_alarm_.row() = run_peaks_.row().max(peaks_.row());
}

void ChangeWatch::note_return(bool false_alarm) {
  run_ = 0;
  drift_ = false_alarm && !was_sudden_ ? -kRevisitPause : 0;
  grace_ = kGraceSamples;
  peaks_ = false_alarm ? peaks_of_alarm_ : peaks_before_alarm_;
}

bool ChangeWatch::finds_ordinary(const ConstRow& y, const Estimate& estimate,
                                 const Context& context) const {
  const auto size = (y - estimate.mean.row()).abs();
  return (size <= above(peaks_before_alarm_, kOrdinaryPeaks, context)).all();
}

bool ChangeWatch::belies_alarm(const ConstRow& y, const Estimate& estimate,
                               const Context& context) const {
  return was_sudden_ ? finds_ordinary(y, estimate, context) : context.is_close(estimate, y);
}

void ChangeWatch::clear() {
  weight_ = run_ = drift_ = grace_ = 0;
  was_wild_ = false;
  for (Table* table : {&squared_steps_, &peaks_, &run_peaks_}) table->row() = 0;
}

Record ChangeWatch::record() const {
  Record record;
  record.set("weight", weight_).set("run", run_).set("drift", drift_);
  record.set("was_sudden", was_sudden_).set("grace", grace_).set("was_wild", was_wild_);
  record.set("began_smoothly", began_smoothly_).set("last_y", last_y_);
  record.set("squared_steps", squared_steps_).set("peaks", peaks_).set("run_peaks", run_peaks_);
  record.set("peaks_before_alarm", peaks_before_alarm_).set("peaks_of_alarm", peaks_of_alarm_);
  return record;
}

void ChangeWatch::restore(const Record& record) {
  weight_ = non_negative(record, "weight");
  run_ = non_negative(record, "run");
  drift_ = record.number("drift");
  grace_ = non_negative(record, "grace");
  was_sudden_ = record.flag("was_sudden");
  was_wild_ = record.flag("was_wild");
  began_smoothly_ = record.flag("began_smoothly");
  restore_table(record, "last_y", last_y_);
  restore_non_negative(record, "squared_steps", squared_steps_);
  restore_non_negative(record, "peaks", peaks_);
  restore_non_negative(record, "run_peaks", run_peaks_);
  restore_non_negative(record, "peaks_before_alarm", peaks_before_alarm_);
  restore_non_negative(record, "peaks_of_alarm", peaks_of_alarm_);
}

}  // namespace localdr::online
