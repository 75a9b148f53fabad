#include "online/learner/teacher.hpp"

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

Teacher::Teacher(Index inputs, Index outputs, const OnlineOptions& options)
    : max_fields_(options.max_fields),
      clock_rate_(options.half_life ? 1 / *options.half_life : 0),
      solver_(inputs, outputs),
      prior_(outputs, inputs) {}

void Teacher::reserve(Model& model, Index fields) {
  fields = std::min(fields, max_fields_);
  model.atlas.reserve(fields);
  recycler_.reserve(fields);
  while (static_cast<Index>(model.fields.size()) < fields) {
    model.fields.emplace_back(model.inputs(), model.outputs());
  }
}

void Teacher::teach(Model& model, const Lesson& lesson) {
  Context& context = model.context();
  const ConstRow x = lesson.query.x().row();
  const Terms& terms = lesson.terms;
  context.clock += terms.duration * clock_rate_;
  context.path += std::max(terms.news, terms.least_news);
  stalest_ = {};
  int finest = kLevels;
  while (lesson.blend.nearest(finest).count == 0) --finest;
  for (int level = terms.apart ? 1 : 0; level <= kLevels; ++level) {
    const Nearest& nearest = lesson.blend.nearest(level);
    // A finer level finds more news in the same step, which lets a dense stream teach it detail.
    const double news =
        std::min(1.0, terms.news * std::sqrt(kSquaredRadii[0] / kSquaredRadii[level]));
    // Time passes for the finest level even if it stands still for the others.
    const bool is_favored = level == finest && level > 0 && terms.least_news > news;
    const double level_weight = terms.weight * (is_favored ? terms.least_news : news);
    const double fading = is_favored ? std::exp2((terms.duration - 1) * clock_rate_) : 1;
    if (level_weight < kNegligibleWeight) continue;
    for (int k = 0; nearest.learns(k); ++k) {
      const Index index = nearest.neighbors[k].field;
      Field& field = model.fields[index];
      // The metric may all but ignore the wild input, and so find a field near that is not.
      const ConstRow anchor = std::as_const(field).anchor_x.row();
      if (terms.apart && model.scales.distance(x, anchor) > kFarDeviations) continue;
      const double kept = fading * Model::fading(field, context);
      if (kept < 1) field.discount(kept);
      field.stamp = context.clock;

      const double weight = level_weight * nearest.weight(k);
      field.learn(x, lesson.target, lesson.coarse.row(level), weight, lesson.number);

      // A field that does no better than the coarser levels fits noise, as a finer one would.
      const double merit = level > 0 ? field.independence() : 1;
      field.credit += std::min(1.0, weight) * merit * merit;
      if (terms.revise || context.path - field.birth < kPassage) {
        queue({index, level, field.unsolved / field.moments.weight});
      }
    }
  }
  recycler_.appraise(model, lesson.number % model.atlas.size());
}

void Teacher::queue(StaleField entry) {
  for (StaleField& place : stalest_) {
    if (entry.staleness > place.staleness) std::swap(entry, place);
  }
}

// Walks down the levels as far as there is work, carrying the slopes of the levels above.
void Teacher::solve_and_grow(Model& model, const Lesson& lesson) {
  PerLevel<bool> uncovered{};
  int last = 0;
  for (int level = 1; level <= kLevels; ++level) {
    uncovered[level] = needs_field(model, lesson.blend, level);
    if (uncovered[level]) last = level;
  }
  for (const StaleField& entry : stalest_) last = std::max(last, entry.level);

  prior_.set_zero(model.outputs(), model.inputs());
  for (int level = 0; level <= last; ++level) {
    if (level > 0) lesson.blend.refine_slopes(level - 1, prior_);
    for (const StaleField& entry : stalest_) {
      if (entry.field != kNoField && entry.level == level) solve(model, lesson, entry.field, level);
    }
    if (uncovered[level]) grow(model, lesson, level);
  }
}

void Teacher::solve(Model& model, const Lesson& lesson, Index index, int level) {
  Field& field = model.fields[index];
  if (clock_rate_ > 0) {
    field.moments.flush();
    flush(field.errors);
  }
  solver_.solve(field, prior_, model.scales);
  if (level == 0) {
    // An input with a long tail, such as a rare dose, will go farther still. The root is trusted
    // beyond its farthest value by as much as that lies beyond a normal input's.
    const double tail = model.scales.longest_tail();
    field.whitening.matrix() /= std::max(1.0, tail * tail / guard_bound(model.inputs()));
  }
  const Field* coarser = level > 0 ? &lesson.blend.nearest_field(level - 1) : nullptr;
  field.mix(coarser, model.context());
  field.assess(lesson.terms.continuous ? coarser : nullptr);
  recycler_.appraise(model, index);
}

std::optional<Index> Teacher::free_place(const Model& model) const {
  const Atlas& atlas = model.atlas;
  for (Index field = 0; atlas.vacancies() > 0 && field < atlas.size(); ++field) {
    if (atlas.context(field) == kNoContext) return field;
  }
  return atlas.size() < max_fields_ ? std::optional(atlas.size()) : std::nullopt;
}

void Teacher::grow(Model& model, const Lesson& lesson, int level) {
  std::optional<Index> place = free_place(model);
  if (!place) place = recycler_.take(model, lesson.query, lesson.number);
  if (!place) return;
  model.fields[lesson.blend.nearest(level - 1).neighbors[0].field].credit -= kSpawnCost;
  const double weight = lesson.terms.weight * std::max(lesson.terms.news, lesson.terms.least_news);
  // Far from the data the blend's variance has no bound, but a field is near its own data.
  Scratch variance(model.outputs());
  variance.row() = lesson.blend.variance().min(model.context().spread());
  model.fields[*place].restart(lesson.query.x().row(), lesson.target, weight, prior_,
                               std::as_const(variance).row(), model.scales);
  settle(model, *place, level, lesson.number);
  if (!lesson.terms.continuous) model.fields[*place].birth -= kPassage;
}

// Each field moves to the level that now has its size, and a copy of the root takes the first. The
// samples so far looked more varied than they were, so the root and the context discount them.
void Teacher::widen(Model& model, Index number) {
  Context& context = model.context();
  model.atlas.demote();
  if (const std::optional<Index> place = free_place(model)) {
    model.fields[*place] = model.fields[context.root];
    settle(model, *place, 1, number);
    model.fields[*place].birth = 0;
  }
  model.fields[context.root].discount(1 / kLevelGrowth);
  context.weight /= kLevelGrowth;
}

bool Teacher::has_room_for_root(const Model& model) const {
  return free_place(model) || recycler_.take_any(model);
}

void Teacher::plant_root(Model& model, const ConstRow& x, const ConstRow& target, double weight,
                         Index number) {
  std::optional<Index> place = free_place(model);
  if (!place) place = recycler_.take_any(model);
  Context& context = model.context();
  context.root = place.value_or(0);
  prior_.set_zero(model.outputs(), model.inputs());
  model.fields[context.root].restart(x, target, weight, prior_, context.spread(), model.scales);
  settle(model, context.root, 0, number);
}

// Enters a field that has just been restarted in the atlas and the recycler.
void Teacher::settle(Model& model, Index index, int level, Index number) {
  Field& field = model.fields[index];
  field.mix(level > 0 ? &field : nullptr, model.context());
  field.stamp = model.context().clock;
  field.birth = model.context().path;
  field.last_taught = number;
  model.atlas.place(index, model.current, level, std::as_const(field).anchor_x.row());
  recycler_.record_birth(index);
}

}  // namespace localdr::online
