#include "online/learner/learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace localdr::online {
namespace {

// Whether no field of this level is near, and the nearest one above has earned a finer one.
bool needs_field(const Model& model, const Blend& blend, int level) {
  const Nearest& here = blend.nearest(level);
  const Nearest& above = blend.nearest(level - 1);
  return (here.count == 0 || here.neighbors[0].squared_distance > kSquaredRadii[level]) &&
         above.count > 0 && model.fields[above.neighbors[0].field].credit >= kSpawnCost;
}

}  // namespace

Learner::Learner(Index inputs, Index outputs, const OnlineOptions& options)
    : max_fields_(options.max_fields),
      clock_rate_(options.half_life ? 1 / *options.half_life : 0),
      model_(inputs, outputs, options.input_scale),
      metric_(inputs, outputs),
      solver_(inputs, outputs),
      estimates_(outputs),
      inherited_(1, outputs),
      coarse_(kLevels + 1, outputs),
      prior_(outputs, inputs) {}

void Learner::reserve(Index fields) {
  fields = std::min(fields, max_fields_);
  model_.atlas.reserve(fields);
  recycler_.reserve(fields);
  while (static_cast<Index>(model_.fields.size()) < fields) {
    model_.fields.emplace_back(model_.inputs(), model_.outputs());
  }
}

void Learner::start(const SampleView& x, const ConstRow& y, double weight) {
  model_.clear();
  metric_.restart();
  model_.origin.row() = x.transpose().array();
  const Scratch zero(RowArray::Zero(model_.inputs()));
  const Scratch no_spread(RowArray::Zero(model_.outputs()));
  model_.context().restart(y, weight, nullptr, no_spread.row());
  model_.scales.add(zero.row(), weight);
  start_root(zero.row(), y, weight);
  model_.atlas.normalize(model_.scales);
}

const Estimates& Learner::predict(Query& query, Blend& blend) {
  const ContextState& context = model_.context();
  coarse_.row(0) = model_.fields[context.root].anchor_y.row();
  for (int level = 1; level <= kLevels; ++level) {
    coarse_.row(level) = blend.mean();
    blend.refine(level);
  }
  estimates_.assign(blend.estimates());
  inherited_.row() = 0;
  if (context.parent != kNoContext) {
    const Estimates& parent = query.standalone(context.parent);
    inherited_.row() = parent.best.mean.row();
    estimates_.add_parent(parent);
  }
  return estimates_;
}

// A sample set apart leaves the scales and the root as they are, ready for the stream's return.
void Learner::learn(const Query& query, const Blend& blend, const ConstRow& y, const Terms& terms) {
  const double weight = terms.weight * terms.news;
  bool outgrown = false;
  if (!terms.apart && weight >= kNegligibleWeight) {
    outgrown = model_.scales.add(query.x().row(), weight);
    model_.context().add(y, std::as_const(estimates_).best.mean.row(), weight);
  }
  const Scratch target(y - inherited_.row());
  const Sample sample{terms, query, blend, target.row()};
  ++samples_;
  add_to_fields(sample);
  metric_.step(model_);
  if (terms.adapt) solve_and_grow(sample);
  if (outgrown) widen();
  model_.atlas.normalize(model_.scales);
}

void Learner::add_to_fields(const Sample& sample) {
  ContextState& context = model_.context();
  const ConstRow x = sample.query.x().row();
  context.clock += sample.duration * clock_rate_;
  context.path += std::max(sample.news, sample.least_news);
  stalest_ = {};
  int finest = kLevels;
  while (sample.blend.nearest(finest).count == 0) --finest;
  for (int level = sample.apart ? 1 : 0; level <= kLevels; ++level) {
    const Nearest& nearest = sample.blend.nearest(level);
    // A finer level finds more news in the same step, which lets a dense stream teach it detail.
    const double news =
        std::min(1.0, sample.news * std::sqrt(kSquaredRadii[0] / kSquaredRadii[level]));
    // A stream at rest still teaches the finest level, which then also forgets at the full rate.
    const bool is_favored = level == finest && level > 0 && sample.least_news > news;
    const double level_weight = sample.weight * (is_favored ? sample.least_news : news);
    const double fading = is_favored ? std::exp2((sample.duration - 1) * clock_rate_) : 1;
    if (level_weight < kNegligibleWeight) continue;
    for (int k = 0; nearest.learns(k); ++k) {
      const Index index = nearest.neighbors[k].field;
      Field& field = model_.fields[index];
      // The metric may all but ignore the wild input, so a field that it finds may be far away.
      const ConstRow anchor = std::as_const(field).anchor_x.row();
      if (sample.apart && model_.scales.distance(x, anchor) > kFarDeviations) continue;
      const double kept = fading * Model::fading(field, context);
      if (kept < 1) field.discount(kept);
      field.stamp = context.clock;

      const double weight = level_weight * nearest.weight(k);
      field.learn(x, sample.target, std::as_const(coarse_).row(level), weight, samples_);

      // A field that does no better than the coarser levels fits noise, as a finer one would.
      const double merit = level > 0 ? field.independence() : 1;
      field.credit += std::min(1.0, weight) * merit * merit;
      if (sample.revise || context.path - field.birth < kPassage) {
        queue({index, level, field.unsolved / field.moments.weight});
      }
    }
  }
  recycler_.appraise(model_, samples_ % model_.atlas.size());
}

void Learner::queue(StaleField entry) {
  for (StaleField& place : stalest_) {
    if (entry.staleness > place.staleness) std::swap(entry, place);
  }
}

// Solves the stalest fields, and starts new ones where none is near. It walks down the levels as
// far as there is work, carrying the slopes of the levels above.
void Learner::solve_and_grow(const Sample& sample) {
  PerLevel<bool> uncovered{};
  int last = 0;
  for (int level = 1; level <= kLevels; ++level) {
    uncovered[level] = needs_field(model_, sample.blend, level);
    if (uncovered[level]) last = level;
  }
  for (const StaleField& entry : stalest_) last = std::max(last, entry.level);

  prior_.set_zero(model_.outputs(), model_.inputs());
  for (int level = 0; level <= last; ++level) {
    if (level > 0) sample.blend.refine_slopes(level - 1, prior_);
    for (const StaleField& entry : stalest_) {
      if (entry.field != kNoField && entry.level == level) solve(sample, entry.field, level);
    }
    if (uncovered[level]) grow(sample, level);
  }
}

void Learner::solve(const Sample& sample, Index index, int level) {
  Field& field = model_.fields[index];
  if (clock_rate_ > 0) {
    field.moments.flush();
    flush(field.errors);
  }
  solver_.solve(field, prior_, model_.scales);
  if (level == 0) {
    // An input with a long tail, such as a rare dose, will go farther still. The root is trusted
    // beyond its farthest value by as much as that lies beyond a normal input's.
    const double tail = model_.scales.longest_tail();
    field.whitening.matrix() /= std::max(1.0, tail * tail / guard_bound(model_.inputs()));
  }
  const Field* coarser = level > 0 ? &sample.blend.nearest_field(level - 1) : nullptr;
  field.mix(coarser, model_.context());
  field.assess(sample.continuous ? coarser : nullptr);
  recycler_.appraise(model_, index);
}

std::optional<Index> Learner::free_place() const {
  const Atlas& atlas = model_.atlas;
  for (Index field = 0; atlas.vacancies() > 0 && field < atlas.size(); ++field) {
    if (atlas.context(field) == kNoContext) return field;
  }
  return atlas.size() < max_fields_ ? std::optional(atlas.size()) : std::nullopt;
}

void Learner::grow(const Sample& sample, int level) {
  std::optional<Index> place = free_place();
  if (!place) place = recycler_.take(model_, sample.query, samples_);
  if (!place) return;
  model_.fields[sample.blend.nearest(level - 1).neighbors[0].field].credit -= kSpawnCost;
  const double weight = sample.weight * std::max(sample.news, sample.least_news);
  // Far from the data the blend's variance has no bound, but a field is near its own data.
  Scratch variance(model_.outputs());
  variance.row() = sample.blend.variance().min(model_.context().spread());
  model_.fields[*place].restart(sample.query.x().row(), sample.target, weight, prior_,
                                std::as_const(variance).row(), model_.scales);
  enter(*place, level);
  if (!sample.continuous) model_.fields[*place].birth -= kPassage;
}

// The stream has spread by kLevelGrowth. Each field moves to the level that now has its size, and a
// copy of the root takes the first. The samples so far cover only a small part of the new range,
// so the root and the context discount them.
void Learner::widen() {
  ContextState& context = model_.context();
  model_.atlas.demote();
  if (const std::optional<Index> place = free_place()) {
    model_.fields[*place] = model_.fields[context.root];
    enter(*place, 1);
    model_.fields[*place].birth = 0;
  }
  model_.fields[context.root].discount(1 / kLevelGrowth);
  context.weight /= kLevelGrowth;
}

std::optional<Index> Learner::place_for_root() const {
  const std::optional<Index> place = free_place();
  return place ? place : recycler_.least_useful(model_);
}

void Learner::start_root(const ConstRow& x, const ConstRow& target, double weight) {
  ++samples_;
  ContextState& context = model_.context();
  context.root = place_for_root().value_or(0);
  prior_.set_zero(model_.outputs(), model_.inputs());
  model_.fields[context.root].restart(x, target, weight, prior_, context.spread(), model_.scales);
  enter(context.root, 0);
}

// Tells the atlas and the recycler of a field that has just been started.
void Learner::enter(Index index, int level) {
  Field& field = model_.fields[index];
  field.mix(level > 0 ? &field : nullptr, model_.context());
  field.stamp = model_.context().clock;
  field.birth = model_.context().path;
  field.last_taught = samples_;
  model_.atlas.place(index, model_.current, level, std::as_const(field).anchor_x.row());
  recycler_.record_birth(index);
}

void Learner::open_context(Query& query, const ConstRow& y, double weight, int parent, int spared,
                           const ConstRow& least_spread) {
  Scratch target(y);
  if (parent != kNoContext) target.row() -= query.standalone(parent).best.mean.row();
  const double clock = model_.context().clock;
  model_.current = model_.vacate_context(parent, spared);
  ContextState& opened = model_.context();
  opened.restart(y, weight, parent == kNoContext ? nullptr : &model_.contexts[parent],
                 least_spread);
  opened.parent = parent;
  opened.clock = clock;
  start_root(query.x().row(), std::as_const(target).row(), weight);
}

void Learner::return_to(int context, bool keep) {
  double& clock = model_.contexts[context].clock;
  clock = std::max(clock, model_.context().clock);
  if (!keep) model_.give_up(model_.current);
  model_.current = context;
}

void Learner::archive(Archive& archive) {
  archive.integer("lessons", samples_);
  archive.part("model", model_, max_fields_);
  archive.part("metric_learner", metric_, model_.atlas.size());
  archive.part("recycler", recycler_, model_.atlas.size());
}

}  // namespace localdr::online
