#include "online/learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "online/storage.hpp"

namespace localdr::online {

Learner::Learner(Index inputs, Index outputs, const OnlineOptions& options, const Parts& parts)
    : options_(options),
      model_(inputs, outputs, options.input_scale, parts),
      startup_(inputs, outputs),
      screen_(inputs, outputs),
      dwell_(inputs),
      metric_(inputs, outputs),
      solver_(inputs, outputs),
      target_(1, outputs),
      coarse_(kLevels + 1, outputs),
      prior_(outputs, inputs),
      prediction_(Vector::Zero(outputs)) {}

void Learner::reserve(Index fields) {
  fields = std::min(fields, options_.max_fields);
  model_.atlas.reserve(fields);
  recycler_.reserve(fields);
  while (static_cast<Index>(model_.fields.size()) < fields) {
    model_.fields.emplace_back(model_.inputs(), model_.outputs());
  }
}

const Vector& Learner::update(const SampleView& x, const SampleView& y) {
  reserve(model_.atlas.size() + kLevels);  // all that can fail, before anything changes
  target_.row() = y.transpose().array();
  if (samples_seen_++ == 0) {
    start(x);
    return prediction_;
  }

  Blend blend(model_, x);
  coarse_.row(0) = model_.fields[0].anchor_y.row();
  for (int level = 1; level <= kLevels; ++level) {
    coarse_.row(level) = blend.mean();
    blend.refine(level);
  }
  prediction_ = blend.mean().transpose();

  if (model_.parts.glitch_guard && startup_.was_false(x, y, samples_seen_, model_.scales)) {
    start(x);
    return prediction_;
  }

  const Screen::Verdict verdict = model_.parts.glitch_guard
                                      ? screen_.judge(blend.x().row(), target(), model_.scales)
                                      : Screen::Verdict::kAccept;
  if (verdict != Screen::Verdict::kSkip) learn(blend, verdict == Screen::Verdict::kSetApart);
  return prediction_;
}

// A sample set apart leaves the scales and the root as they are, ready for the stream's return.
void Learner::learn(const Blend& blend, bool apart) {
  double credence = apart ? 1 : model_.scales.watch(blend.x().row(), target());
  if (!model_.parts.glitch_guard) credence = 1;
  const PerLevel<double> weights = level_weights(blend, credence);
  if (!apart) {
    if (model_.parts.scale_restart) model_.scales.restart_if_left();
    model_.scales.add(blend.x().row(), target(), weights[0]);
  }
  const SolveQueue queue = teach_fields(blend, weights, apart);
  metric_.step(model_, samples_seen_);
  // A new field would take a glitch at full weight.
  if (credence == 1) solve_and_grow(blend, queue);
  recycler_.appraise_next(model_, samples_seen_);
  model_.atlas.normalize(model_.scales);
}

void Learner::start(const SampleView& x) {
  model_.scales.clear();
  screen_.clear();
  model_.atlas.clear();
  metric_.restart();
  prior_.set_zero(model_.outputs(), model_.inputs());
  model_.origin.row() = x.transpose().array();
  Scratch zero(model_.inputs());
  zero.row() = 0;
  model_.scales.add(std::as_const(zero).row(), target(), 1);
  spawn(0, 0, std::as_const(zero).row(), model_.scales.output_variance());
  model_.atlas.normalize(model_.scales);
}

PerLevel<double> Learner::level_weights(const Blend& blend, double credence) {
  PerLevel<double> weights = dwell_.observe(blend.x(), model_.atlas);
  if (!model_.parts.dwell) weights.fill(1);
  for (int level = kLevels, alert = 0; level > 0 && alert < kAlertLevels; --level) {
    if (blend.nearest(level).count == 0) continue;
    weights[level] = 1;
    ++alert;
  }
  for (double& weight : weights) weight *= credence;
  return weights;
}

Learner::SolveQueue Learner::teach_fields(const Blend& blend, const PerLevel<double>& weights,
                                          bool apart) {
  // Time passes for the whole model as the root sees it, and for a finer level as that sees it.
  const double tick = options_.half_life ? 1 / *options_.half_life : 0;
  model_.clock += weights[0] * tick;
  SolveQueue queue;
  for (int level = apart ? 1 : 0; level <= kLevels; ++level) {
    const Nearest& nearest = blend.nearest(level);
    const double extra_fading = std::exp2(-std::max(0.0, weights[level] - weights[0]) * tick);
    for (int k = 0; k < nearest.count && nearest.weight(k) >= kLeastShare; ++k) {
      const Index index = nearest.neighbors[k].field;
      Field& field = model_.fields[index];
      // The metric may all but ignore the wild input, and so find a field near that is not.
      const ConstRow anchor = std::as_const(field).anchor_x.row();
      if (apart && model_.scales.input_distance(blend.x().row(), anchor) > kFarDeviations) continue;
      if (options_.half_life) field.discount(model_.fading(field) * extra_fading);
      field.stamp = model_.clock;
      const double weight = weights[level] * nearest.weight(k);
      field.learn(blend.x().row(), target(), std::as_const(coarse_).row(level), weight);
      // A field that does no better than the coarser levels is fitting noise, and finer would too.
      const double merit = level > 0 && model_.parts.earned_growth ? field.independence() : 1;
      field.credit += weight * merit * merit;
      queue.offer({index, level, field.unsolved / field.moments.weight});
    }
  }
  return queue;
}

void Learner::SolveQueue::offer(Entry entry) {
  for (Entry& place : entries) {
    if (entry.staleness > place.staleness) std::swap(entry, place);
  }
}

// Walks down the levels as far as there is work, carrying the slopes of the levels above.
void Learner::solve_and_grow(const Blend& blend, const SolveQueue& queue) {
  PerLevel<bool> uncovered{};
  int last = 0;
  for (int level = 1; level <= kLevels; ++level) {
    uncovered[level] = needs_field(blend, level);
    if (uncovered[level]) last = level;
  }
  for (const auto& entry : queue.entries) last = std::max(last, entry.level);

  prior_.set_zero(model_.outputs(), model_.inputs());
  for (int level = 0; level <= last; ++level) {
    if (level > 0 && model_.parts.coarse_prior) {
      blend.refine_slopes(level - 1, 0, prior_.rows(), prior_.out());
    }
    for (const auto& entry : queue.entries) {
      if (entry.field != Nearest::kNoField && entry.level == level) solve(entry.field, level);
    }
    if (uncovered[level]) grow(blend, level);
  }
}

void Learner::solve(Index index, int level) {
  Field& field = model_.fields[index];
  if (options_.half_life) {
    field.moments.flush();
    flush(field.errors);
  }
  solver_.solve(field, prior_, model_.scales);
  field.mix(level == 0 || model_.parts.deferral, model_.parts.one_component);
  recycler_.appraise(model_, index);
}

bool Learner::needs_field(const Blend& blend, int level) const {
  const Nearest& here = blend.nearest(level);
  const Nearest& above = blend.nearest(level - 1);
  return (here.count == 0 || here.neighbors[0].squared_distance > kSquaredRadii[level]) &&
         above.count > 0 && model_.fields[above.neighbors[0].field].credit >= kSpawnCost;
}

void Learner::grow(const Blend& blend, int level) {
  std::optional<Index> place = model_.atlas.size();
  if (*place == options_.max_fields) {
    place = model_.parts.reuse ? recycler_.take(model_, blend, samples_seen_) : std::nullopt;
  }
  if (!place) return;
  model_.fields[blend.nearest(level - 1).neighbors[0].field].credit -= kSpawnCost;
  spawn(*place, level, blend.x().row(), blend.variance());
}

void Learner::spawn(Index index, int level, const ConstRow& x, const ConstRow& variance) {
  Field& field = model_.fields[index];
  field.restart(x, target(), prior_, variance, model_.scales);
  field.mix(level == 0 || model_.parts.deferral, model_.parts.one_component);
  field.stamp = model_.clock;
  model_.atlas.place(index, level, x);
  recycler_.record_birth(index);
}

Record Learner::record() const {
  Record record;
  record.set("samples_seen", samples_seen_);
  if (samples_seen_ == 0) return record;
  const Index count = model_.atlas.size();
  std::vector<Record> fields;
  fields.reserve(count);
  for (Index field = 0; field < count; ++field) fields.push_back(model_.fields[field].record());
  record.set("clock", model_.clock).set("origin", model_.origin);
  record.set("scales", model_.scales.record()).set("fields", std::move(fields));
  record.set("atlas", model_.atlas.record()).set("startup", startup_.record());
  record.set("screen", screen_.record()).set("dwell", dwell_.record());
  record.set("metric_learner", metric_.record()).set("recycler", recycler_.record(count));
  return record;
}

void Learner::restore(const Record& record) {
  samples_seen_ = record.integer("samples_seen", 0, kLargestCount);
  if (samples_seen_ == 0) return;
  model_.clock = non_negative(record, "clock");
  restore_table(record, "origin", model_.origin);
  model_.scales.restore(record.record("scales"));
  const std::vector<Record>& fields = record.records("fields");
  const auto count = static_cast<Index>(fields.size());
  require_intact(count >= 1 && count <= options_.max_fields, "it has no field, or too many");
  // One at a time, so that a list of empty records is refused before it costs memory.
  for (const Record& field : fields) {
    model_.fields.emplace_back(model_.inputs(), model_.outputs()).restore(field);
  }
  model_.atlas.restore(record.record("atlas"), count, model_.scales);
  startup_.restore(record.record("startup"));
  screen_.restore(record.record("screen"));
  dwell_.restore(record.record("dwell"));
  metric_.restore(record.record("metric_learner"), count);
  recycler_.restore(record.record("recycler"), count);
}

}  // namespace localdr::online
