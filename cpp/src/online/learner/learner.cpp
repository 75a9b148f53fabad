#include "online/learner/learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "online/storage.hpp"

namespace localdr::online {

Learner::Learner(Index inputs, Index outputs, const OnlineOptions& options)
    : model_(inputs, outputs, options.input_scale),
      metric_(inputs, outputs),
      teacher_(inputs, outputs, options),
      estimates_(outputs),
      inherited_(1, outputs),
      coarse_(kLevels + 1, outputs) {}

void Learner::start(const SampleView& x, const ConstRow& y, double weight) {
  model_.clear();
  metric_.restart();
  model_.origin.row() = x.transpose().array();
  const Scratch zero(RowArray::Zero(model_.inputs()));
  const Scratch no_spread(RowArray::Zero(model_.outputs()));
  model_.context().restart(y, weight, nullptr, no_spread.row());
  model_.scales.add(zero.row(), weight);
  teacher_.plant_root(model_, zero.row(), y, weight, ++lessons_);
  model_.atlas.normalize(model_.scales);
}

const Estimates& Learner::predict(Query& query, Blend& blend) {
  const Context& context = model_.context();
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
  const Lesson lesson{query, blend, target.row(), coarse_, ++lessons_, terms};
  teacher_.teach(model_, lesson);
  metric_.step(model_);
  if (terms.adapt) teacher_.solve_and_grow(model_, lesson);
  if (outgrown) teacher_.widen(model_, lessons_);
  model_.atlas.normalize(model_.scales);
}

void Learner::open_context(Query& query, const ConstRow& y, double weight, int parent, int spared,
                           const ConstRow& least_spread) {
  Scratch target(y);
  if (parent != kNoContext) target.row() -= query.standalone(parent).best.mean.row();
  const double clock = model_.context().clock;
  model_.current = model_.vacate_context(parent, spared);
  Context& opened = model_.context();
  opened.restart(y, weight, parent == kNoContext ? nullptr : &model_.contexts[parent],
                 least_spread);
  opened.parent = parent;
  opened.clock = clock;
  teacher_.plant_root(model_, query.x().row(), std::as_const(target).row(), weight, ++lessons_);
}

void Learner::return_to(int context, bool keep) {
  double& clock = model_.contexts[context].clock;
  clock = std::max(clock, model_.context().clock);
  if (!keep) model_.give_up(model_.current);
  model_.current = context;
}

Record Learner::record() const {
  Record record;
  record.set("lessons", lessons_).set("model", model_.record());
  record.set("metric_learner", metric_.record()).set("recycler", teacher_.record(model_));
  return record;
}

void Learner::restore(const Record& record, Index max_fields) {
  lessons_ = record.integer("lessons", 0, kLargestCount);
  model_.restore(record.record("model"), max_fields);
  metric_.restore(record.record("metric_learner"), model_.atlas.size());
  teacher_.restore(record.record("recycler"), model_);
}

}  // namespace localdr::online
