#include "online/glitch_filter.hpp"

#include <algorithm>
#include <utility>

#include "online/storage.hpp"

namespace localdr::online {

// The places of a sample are the fields that would learn it, a band of each input, and a band
// across the heading. `z` is the input in standard deviations from the mean.
template <class Visit>
void GlitchFilter::visit_places(Model& model, const Blend& blend, const ConstRow& z, Visit visit) {
  for (int level = 1; level <= kLevels; ++level) {
    const Nearest& nearest = blend.nearest(level);
    for (int k = 0; nearest.learns(k); ++k) {
      visit(model.fields[nearest.neighbors[k].field].recurrence);
    }
  }
  const auto visit_band = [&](Index axis, double deviations) {
    const double band = std::clamp(deviations / kBandWidth + kBands / 2.0, 0.0, kBands - 1.0);
    visit(bands_[axis * kBands + static_cast<Index>(band)]);
  };
  for (Index j = 0; j < z.size(); ++j) visit_band(j, z[j]);
  const double length = heading_.matrix().norm();
  if (length > 0) visit_band(z.size(), (z * heading_.row()).sum() / length);
}

GlitchFilter::Verdict GlitchFilter::judge(Model& model, const Blend& blend,
                                          const Estimate& estimate, const ConstRow& y, Index number,
                                          double weight) {
  const Context& context = model.context();
  const auto size = (y - estimate.mean.row()).abs().min(kLargestError);
  Row usual = usual_error_.row();
  const bool stands_out = (usual > 0 && size > kWildScales * usual).any();
  usual = (usual > 0).select(size.min(kErrorStep * usual).max(usual / kErrorStep), size);
  usual = usual.max(context.scale());
  flush(usual_error_);

  // A new context has no spread to judge by. The first one is left to the `Startup`.
  if (context.weight < kFarRun && !context.seamless) {
    if (stands_out && model.current != model.trusted) return Verdict::kSpike;
    last_y_.row() = y;
    return Verdict::kAccept;
  }
  if (!is_glitch(model, blend, estimate, y, number, weight)) return Verdict::kAccept;
  return stands_out ? Verdict::kSpike : Verdict::kWild;
}

bool GlitchFilter::is_glitch(Model& model, const Blend& blend, const Estimate& estimate,
                             const ConstRow& y, Index number, double weight) {
  const Context& context = model.context();
  // A young context has seen only a part of the outputs' range, unless it has its parent's.
  const double experience = model.contexts[model.standalone()].weight;
  const double smooth_scales =
      std::clamp(kWildScales * kMatureWeight / experience, tolerance_, kAlwaysWildScales);
  Scratch errors(y.size());
  Scratch bounds(y.size());
  errors.row() = (y - estimate.mean.row()).min(kLargestError).max(-kLargestError);
  const ConstRow error = std::as_const(errors).row();
  const auto leapt = (y - last_y_.row()).abs() > error.abs() / 2;
  bounds.row() =
      context.bound(estimate, kWildDeviations)
          .max(leapt.select(kWildScales * context.scale(), smooth_scales * context.scale()));
  const ConstRow bound = std::as_const(bounds).row();
  const auto wild = error.abs() > bound;
  const bool follows_wild = std::exchange(was_wild_, wild.any());
  const bool smooth = !(wild && leapt).any();
  if (smooth) last_y_.row() = y;

  Scratch deviations(model.inputs());
  deviations.row() = ((blend.x().row() - model.scales.mean()) * model.scales.inverse())
                         .min(kGlitchDeviations)
                         .max(-kGlitchDeviations);
  const ConstRow z = std::as_const(deviations).row();
  // Until the first wild run there is nothing to count from.
  if (onsets_ > 0) visit_places(model, blend, z, [](Recurrence& place) { place.visit(); });
  if (!was_wild_) {
    if (follows_wild && was_smooth_)
      tolerance_ = std::min(kAlwaysWildScales, kToleranceGrowth * tolerance_);
    tolerance_ -= weight / kToleranceMemory * (tolerance_ - kWildScales);
    return false;
  }

  was_smooth_ = smooth && (was_smooth_ || !follows_wild);
  // An output repeats itself exactly only as a code, such as -9999, unless it is a switch.
  const auto graded = last_y_.row() > context.lowest.row() && last_y_.row() < context.highest.row();
  const bool code = (wild && graded && y == last_wild_.row()).any();
  last_wild_.row() = wild.select(y, last_wild_.row());
  if (code) return true;

  // To a context on trial, it may be the ordinary readings that are wild.
  const bool onset = !follows_wild && model.confirmed;
  if (onset) ++onsets_;
  WildSample sample{error, bound, 0, number, onsets_, onset ? weight : 0};
  (error.abs() / bound).maxCoeff(&sample.worst);
  bool expected = false;
  visit_places(model, blend, z, [&](Recurrence& place) { expected |= place.add(sample); });
  heading_.row() += sample.vote / kHeadingMemory * (z - heading_.row());
  return !expected;
}

void GlitchFilter::clear() {
  tolerance_ = kWildScales;
  was_wild_ = false;
  usual_error_.row() = 0;
  heading_.row() = 0;
  std::fill(bands_.begin(), bands_.end(), Recurrence());
}

Record GlitchFilter::record() const {
  std::vector<Record> bands;
  bands.reserve(bands_.size());
  for (const Recurrence& band : bands_) bands.push_back(band.record());
  Record record;
  record.set("usual_error", usual_error_);
  record.set("tolerance", tolerance_).set("last_y", last_y_).set("last_wild", last_wild_);
  record.set("was_wild", was_wild_).set("was_smooth", was_smooth_).set("onsets", onsets_);
  record.set("heading", heading_).set("bands", std::move(bands));
  return record;
}

void GlitchFilter::restore(const Record& record) {
  tolerance_ = non_negative(record, "tolerance");
  require_intact(tolerance_ <= kAlwaysWildScales, "the tolerance for errors is too wide");
  restore_non_negative(record, "usual_error", usual_error_);
  restore_table(record, "last_y", last_y_);
  restore_table(record, "last_wild", last_wild_);
  was_wild_ = record.flag("was_wild");
  was_smooth_ = record.flag("was_smooth");
  onsets_ = record.integer("onsets", 0, kLargestCount);
  restore_table(record, "heading", heading_);
  require_intact(heading_.row().abs().maxCoeff() <= 2 * kGlitchDeviations, "a heading is too long");
  auto band = bands_.begin();
  for (const Record& saved : record.records("bands", static_cast<Index>(bands_.size()))) {
    (band++)->restore(saved, last_y_.cols());
  }
}

}  // namespace localdr::online
