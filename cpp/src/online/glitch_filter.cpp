#include "online/glitch_filter.hpp"

#include <algorithm>

#include "online/storage.hpp"

namespace localdr::online {

bool GlitchFilter::is_glitch(Model& model, const Blend& blend, const Estimate& estimate,
                             const ConstRow& y, Index number, double weight) {
  const Context& context = model.context();
  if (context.weight < kFarRun && !context.seamless) return false;
  // A young context has seen only a part of the outputs' range, unless it has its parent's.
  const double experience = model.contexts[model.standalone()].weight;
  const double scales =
      std::clamp(kWildScales * kMatureWeight / experience, tolerance_, kAlwaysWildScales);
  Scratch size(y.size());
  Scratch bound(y.size());
  size.row() = (y - estimate.mean.row()).abs().min(kLargestError);
  bound.row() = context.bound(estimate, kWildDeviations).max(scales * context.scale());
  const auto wild = size.row() > bound.row();
  const bool follows_wild = was_wild_;
  was_wild_ = wild.any();

  const bool onset = was_wild_ && !follows_wild;
  onset_rate_ += weight / kOnsetMemory * ((onset ? 1 : 0) - onset_rate_);
  if (onset_rate_ < kSmallestScale) onset_rate_ = 0;
  if (!was_wild_) {
    if (follows_wild && !was_code_)
      tolerance_ = std::min(kAlwaysWildScales, kToleranceGrowth * tolerance_);
    tolerance_ -= weight / kToleranceMemory * (tolerance_ - kWildScales);
    tally_ = std::max(0.0, tally_ - weight * kGlitchRate);
    recurs_here(model, blend, std::nullopt, number, weight);
    return false;
  }

  // An output that otherwise varies repeats itself exactly only as a code, such as -9999.
  was_code_ = (wild && y == last_wild_.row() && context.scale() > 0).any();
  last_wild_.row() = wild.select(y, last_wild_.row());
  if (!was_code_)
    tally_ = std::min(tally_ + weight * (onset ? 1 : kRunEvidence), 2 * kBelievedTally);
  const bool local = recurs_here(model, blend, size.row().maxCoeff(), number, weight);
  return !local && (was_code_ || tally_ < kBelievedTally);
}

// Tells the fields near the sample of it. Returns whether one of them expects such an error.
bool GlitchFilter::recurs_here(Model& model, const Blend& blend, std::optional<double> wild_size,
                               Index number, double weight) const {
  bool expected = false;
  for (int level = 1; level <= kLevels; ++level) {
    const Nearest& nearest = blend.nearest(level);
    for (int k = 0; nearest.learns(k); ++k) {
      Recurrence& recurrence = model.fields[nearest.neighbors[k].field].recurrence;
      if (wild_size) {
        expected |= recurrence.add_wild(*wild_size, number, onset_rate_, weight);
      } else {
        recurrence.add_ordinary(weight);
      }
    }
  }
  return expected;
}

void GlitchFilter::clear() {
  tolerance_ = kWildScales;
  tally_ = onset_rate_ = 0;
  was_wild_ = false;
}

Record GlitchFilter::record() const {
  Record record;
  record.set("tolerance", tolerance_).set("tally", tally_).set("onset_rate", onset_rate_);
  record.set("was_wild", was_wild_).set("was_code", was_code_).set("last_wild", last_wild_);
  return record;
}

void GlitchFilter::restore(const Record& record) {
  tolerance_ = non_negative(record, "tolerance");
  require_intact(tolerance_ <= kAlwaysWildScales, "the tolerance for errors is too wide");
  tally_ = non_negative(record, "tally");
  onset_rate_ = non_negative(record, "onset_rate");
  was_wild_ = record.flag("was_wild");
  was_code_ = record.flag("was_code");
  restore_table(record, "last_wild", last_wild_);
}

}  // namespace localdr::online
