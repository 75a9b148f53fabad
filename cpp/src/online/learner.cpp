#include "online/learner.hpp"

#include <algorithm>
#include <utility>

#include "online/command.hpp"
#include "online/storage.hpp"

namespace localdr::online {

Learner::Learner(Index inputs, Index outputs, const OnlineOptions& options)
    : options_(options),
      model_(inputs, outputs, options.input_scale),
      startup_(inputs, outputs),
      screen_(inputs),
      glitches_(inputs, outputs),
      watch_(outputs),
      dwell_(inputs),
      metric_(inputs, outputs),
      teacher_(inputs, outputs, options),
      outputs_(1, outputs),
      target_(1, outputs),
      coarse_(kLevels + 1, outputs),
      estimate_(outputs),
      believed_(outputs),
      prediction_(Vector::Zero(outputs)) {}

const Vector& Learner::update(const SampleView& x, const SampleView& y, double weight) {
  // Only this can fail, so it comes before any change.
  reserve(model_.atlas.size() + kLevels);
  outputs_.row() = y.transpose().array();
  weight_ = weight;
  if (samples_seen_ == 0) {
    if (weight < kNegligibleWeight) return prediction_;
    ++samples_seen_;
    start(x);
    return prediction_;
  }

  Query query(model_, x);
  Blend blend(model_, query, model_.current);
  predict(query, blend);
  if (weight < kNegligibleWeight) return prediction_;
  if (startup_.was_false(x, y, ++samples_seen_, model_)) {
    skipped_ = samples_seen_ - 1;
    start(x);
  } else {
    take_in(query, blend);
  }
  return prediction_;
}

void Learner::start(const SampleView& x) {
  model_.clear();
  screen_.clear();
  glitches_.clear();
  watch_.clear();
  trial_.end();
  metric_.restart();
  model_.contexts[0].restart(outputs(), weight_, nullptr);
  model_.origin.row() = x.transpose().array();
  Scratch zero(model_.inputs());
  zero.row() = 0;
  model_.scales.add(std::as_const(zero).row(), weight_);
  teacher_.plant_root(model_, std::as_const(zero).row(), outputs(), weight_, samples_seen_);
  model_.atlas.normalize(model_.scales);
}

void Learner::predict(Query& query, Blend& blend) {
  const Context& context = model_.context();
  coarse_.row(0) = model_.fields[context.root].anchor_y.row();
  for (int level = 1; level <= kLevels; ++level) {
    coarse_.row(level) = blend.mean();
    blend.refine(level);
  }
  estimate_.assign(blend.estimate());
  target_ = outputs_;
  if (context.parent != kNoContext) {
    const Estimate& parent = query.standalone(context.parent);
    estimate_.mean.row() += parent.mean.row();
    target_.row() -= parent.mean.row();
  }
  if (model_.confirmed) {
    believed_.assign(estimate_);
  } else {
    query.estimate(model_.trusted, believed_);
  }
  prediction_ = believed_.mean.row().transpose();
}

void Learner::take_in(Query& query, const Blend& blend) {
  note_familiarity(blend);
  const InputScreen::Verdict verdict = screen_.judge(query.x().row(), model_.scales);
  if (verdict == InputScreen::Verdict::kSkip) {
    ++skipped_;
    return;
  }
  const GlitchFilter::Verdict reading =
      glitches_.judge(model_, blend, estimate_, outputs(), samples_seen_, vote());
  const bool glitch = reading != GlitchFilter::Verdict::kAccept;
  const bool spike = reading == GlitchFilter::Verdict::kSpike;
  const bool surprising = watch_.judge(outputs(), estimate_, model_, is_settled(), glitch, vote());
  if (watch_.jumped_away()) {
    model_.context().familiarity = 0;
    model_.contexts[model_.standalone()].familiarity = 0;
  }
  if (is_settled()) watch_.hear_revisited_field(model_, blend, target(), samples_seen_, vote());
  if (answer_alarm(query, spike)) return;
  // If the alarm still stands there was no room for a context, so the change is learned in place.
  if (spike || ((glitch || (surprising && watch_.is_in_run())) && !watch_.alarmed())) {
    ++skipped_;
    return;
  }
  if (trial_returns(query)) return;
  // A model that adapted to a surprise would absorb a change before it could raise the alarm.
  const bool adapt = !surprising || watch_.alarmed();
  learn(query, blend, verdict == InputScreen::Verdict::kSetApart, adapt);
}

void Learner::note_familiarity(const Blend& blend) {
  int level = kFamiliarLevel;
  while (blend.nearest(level).count == 0) --level;
  const Nearest& nearest = blend.nearest(level);
  const auto is_old = [&](const Neighbor& neighbor) {
    return samples_seen_ - model_.fields[neighbor.field].first_taught > kFamiliarAge;
  };
  const auto first = nearest.neighbors.begin();
  const double familiar = std::any_of(first, first + nearest.count, is_old) ? 1 : 0;
  double& familiarity = model_.context().familiarity;
  familiarity += vote() / kFamiliarAge * (familiar - familiarity);
  if (familiarity < kSmallestScale) familiarity = 0;
}

// Returns whether the current context has given way to another, which takes care of this sample.
bool Learner::answer_alarm(Query& query, bool spike) {
  const bool outgrown = model_.scales.have_outgrown_their_past();
  if (!outgrown && !watch_.alarmed()) return false;
  if (!outgrown && !model_.confirmed &&
      !model_.contexts[model_.trusted].is_contradicted(believed_, outputs())) {
    // Whatever raised the last alarm is over already.
    ++at_stake_;
    return_to(model_.trusted);
    return true;
  }
  if (spike || !teacher_.has_room_for_root(model_)) return false;

  if (!model_.confirmed) skipped_ += at_stake_;
  at_stake_ = 1;
  const bool seamless = watch_.came_smoothly(model_.context());
  watch_.note_new_context(is_settled());
  // A context that has learned little, or only in a tiny region, is not worth building on.
  const bool afresh = outgrown || model_.contexts[model_.standalone()].weight < kMatureWeight;
  begin_context(query, afresh ? kNoContext : model_.standalone(), seamless && !afresh);
  // Inputs that range wider need no trial: they say nothing against what was learned.
  model_.confirmed = outgrown;
  if (outgrown) {
    trial_.end();
  } else {
    trial_.begin();
  }
  return true;
}

void Learner::begin_context(Query& query, int parent, bool seamless) {
  target_ = outputs_;
  if (parent == kNoContext) {
    model_.scales.start_averaging();
  } else {
    target_.row() -= query.standalone(parent).mean.row();
  }
  model_.open_context(parent, outputs(), weight_).seamless = seamless;
  teacher_.plant_root(model_, query.x().row(), target(), weight_, samples_seen_);
}

// Returns whether an older context has taken over again.
bool Learner::trial_returns(Query& query) {
  const bool was_fresh = trial_.is_fresh();
  const Trial::Finding finding =
      trial_.hear(model_, watch_, query, estimate_, believed_, outputs(), vote());
  if (!model_.confirmed) ++at_stake_;
  if (finding == Trial::Finding::kConfirmed) {
    model_.confirmed = true;
    ++changes_;
  }
  // Wild readings that have lasted were a change, which is no reason to believe the next ones.
  if (was_fresh && !trial_.is_fresh()) glitches_.clear();
  if (finding == Trial::Finding::kReturn) return_to(trial_.rival());
  return finding == Trial::Finding::kReturn;
}

void Learner::return_to(int context) {
  const bool false_alarm = !model_.confirmed && context == model_.trusted;
  if (false_alarm) {
    skipped_ += at_stake_;
  } else if (!model_.confirmed) {
    ++changes_;
  }
  watch_.note_return(false_alarm);
  trial_.end();
  model_.return_to(context);
}

// A sample set apart leaves the scales and the root as they are, ready for the stream's return.
void Learner::learn(const Query& query, const Blend& blend, bool apart, bool adapt) {
  const ConstRow x = query.x().row();
  const double credence = apart ? 1 : model_.scales.credence(x);
  PerLevel<double> weights = dwell_.observe(query.x(), model_.atlas);
  // However long the input has dwelt, the finest levels that reach it learn it in full.
  int restored = 0;
  for (int level = kLevels; level > 0 && restored < kUndampedLevels; --level) {
    if (blend.nearest(level).count == 0) continue;
    weights[level] = 1;
    ++restored;
  }
  for (double& weight : weights) weight *= credence * weight_;
  const Lesson lesson{query, blend, target(), coarse_, samples_seen_, weight_, weights, apart};

  if (!apart) model_.scales.add(x, weights[0]);
  // A context on trial may consist of such samples, and needs a spread to notice their end.
  Context& context = model_.context();
  if (!apart || trial_.is_on())
    context.add(outputs(), std::as_const(estimate_).mean.row(), weights[0]);
  context.latest_x.row() = x;
  context.latest_target.row() += vote() / kLeanMemory * (target() - context.latest_target.row());
  flush(context.latest_target);
  // The first samples are credited only once they have been judged. They may hold a glitch of any
  // size, which no small share would make harmless.
  if (startup_.has_just_passed()) earn(model_, std::min<double>(context.weight, kStartupSamples));
  if (startup_.is_over()) earn(model_, vote());

  teacher_.teach(model_, lesson);
  metric_.step(model_);
  // A new field would take a glitch at full weight.
  if (credence == 1 && adapt) teacher_.solve_and_grow(model_, lesson);
  model_.atlas.normalize(model_.scales);
}

Record Learner::record() const {
  Record record;
  record.set("samples_seen", samples_seen_);
  if (samples_seen_ == 0) return record;
  record.set("skipped", skipped_).set("changes", changes_).set("model", model_.record());
  record.set("startup", startup_.record()).set("screen", screen_.record());
  record.set("glitches", glitches_.record());
  record.set("watch", watch_.record()).set("at_stake", at_stake_).set("trial", trial_.record());
  record.set("dwell", dwell_.record()).set("metric_learner", metric_.record());
  record.set("recycler", teacher_.record(model_));
  return record;
}

void Learner::restore(const Record& record) {
  samples_seen_ = record.integer("samples_seen", 0, kLargestCount);
  if (samples_seen_ == 0) return;
  skipped_ = record.integer("skipped", 0, samples_seen_);
  changes_ = record.integer("changes", 0, samples_seen_);
  at_stake_ = record.integer("at_stake", 0, samples_seen_);
  model_.restore(record.record("model"), options_.max_fields);
  startup_.restore(record.record("startup"));
  screen_.restore(record.record("screen"));
  // A version 1 file lacks these three, which then stay as they are at the start of a stream.
  if (record.has("glitches")) glitches_.restore(record.record("glitches"));
  if (record.has("watch")) watch_.restore(record.record("watch"));
  if (record.has("trial")) trial_.restore(record.record("trial"));
  // The context on trial may be given up, so no other may depend on it.
  const auto is_child = [&](const Context& other) {
    return other.in_use() && other.parent == model_.current;
  };
  require_intact(model_.confirmed || trial_.is_on(), "a context awaits no trial");
  require_intact(
      !trial_.is_on() || (model_.trusted != model_.current &&
                          std::none_of(model_.contexts.begin(), model_.contexts.end(), is_child)),
      "a trial does not fit its contexts");
  dwell_.restore(record.record("dwell"));
  metric_.restore(record.record("metric_learner"), model_.atlas.size());
  teacher_.restore(record.record("recycler"), model_);
}

}  // namespace localdr::online
