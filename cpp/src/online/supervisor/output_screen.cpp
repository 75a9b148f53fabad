#include "online/supervisor/output_screen.hpp"

#include <algorithm>
#include <utility>

#include "online/supervisor/change_test.hpp"
#include "online/supervisor/startup.hpp"
#include "support/robust.hpp"

namespace localdr::online {
namespace {

// A wild error exceeds this many of its predicted standard deviations.
constexpr double kWildDeviations = 6;
// It also exceeds this many of the output's own, so that a sharp feature is no glitch.
constexpr double kWildScales = 4;
// Until this weight, that bound is wider in proportion.
constexpr double kFullRangeWeight = 300;

}  // namespace

void OutputScreen::start(const ConstRow& y) {
  steps_.start(y);
  last_wild_.row() = y;
  tail_.clear();
  last_ = Verdict::kOrdinary;
  event_test_.clear();
}

OutputScreen::Verdict OutputScreen::judge(const Model& model, const ConstRow& x, const ConstRow& y,
                                          const Estimate& estimate, Index number, double news) {
  const ContextState& context = model.context();
  const Scratch errors((y - estimate.mean.row()).min(kLargestError).max(-kLargestError));
  // A young model has seen only a part of the outputs' range.
  const double experience = model.contexts[model.standalone()].weight;
  double scales =
      std::clamp(kWildScales * kFullRangeWeight / experience, kWildScales, OrdinaryRange::kAbsurd);
  // A glitch may ring on, so it lasts until the errors are small again.
  const bool rings = last_ >= Verdict::kWild;
  if (rings) scales = kLeastChange;
  // However unsure the model is, an absurd error is wild.
  const Scratch limits((kWildDeviations * estimate.variance.row().sqrt())
                           .min(OrdinaryRange::kAbsurd * context.scale())
                           .max(scales * steps_.sparsity() * context.scale())
                           .max((rings ? 0 : 1) * tail_.reach(errors.row())));
  // A real quantity may go far, but in a continuous stream it gets there in small steps.
  const auto leapt = (y - steps_.last()).abs() > errors.row().abs() / 2;
  const Scratch sizes((leapt && limits.row() > 0).select(errors.row().abs() / limits.row(), 0.0));

  Verdict verdict = Verdict::kOrdinary;
  if (experience < kUnjudged) {
    // There is no spread to judge by yet. These samples are left to the `Startup`.
  } else if (sizes.row().maxCoeff() > 1) {
    verdict = judge_wild(model, x, y, errors.row(), sizes.row());
  } else if (steps_.doubts(y, context.mean.row(), context.scale())) {
    verdict = Verdict::kWild;
  } else if (last_ == Verdict::kEvent && (errors.row().abs() > context.scale()).any()) {
    verdict = Verdict::kEvent;
  } else {
    event_test_.add_ordinary(x, number);
  }
  if (verdict <= Verdict::kEvent) steps_.add(y, news);
  if (verdict == Verdict::kOrdinary) tail_.add(errors.row());
  if (verdict == Verdict::kWild) tail_.shorten();
  return last_ = verdict;
}

OutputScreen::Verdict OutputScreen::judge_wild(const Model& model, const ConstRow& x,
                                               const ConstRow& y, const ConstRow& errors,
                                               const ConstRow& sizes) {
  Index worst = 0;
  const double size = sizes.maxCoeff(&worst);
  const bool repeats = std::exchange(last_wild_(0, worst), y[worst]) == y[worst];
  const bool absurd =
      std::abs(errors[worst]) > OrdinaryRange::kAbsurd * model.context().scale()[worst];
  if (repeats && absurd) return Verdict::kCode;
  // Successive samples lie close together whatever made them wild, so only the first is tested.
  if (last_ >= Verdict::kWild) return Verdict::kWild;
  const double chance = event_test_.chance(x, model.scales, worst, errors[worst]);
  event_test_.add_wild(x, errors);
  // The harm of learning a glitch grows with the square of its size.
  return is_beyond_chance(chance, size * size) ? Verdict::kEvent : Verdict::kWild;
}

void OutputScreen::archive(Archive& archive) {
  archive.part("steps", steps_);
  archive.value("last_wild", last_wild_);
  archive.part("tail", tail_);
  archive.part("company", event_test_);
  archive.integer("last", last_, 0, static_cast<Index>(Verdict::kCode));
}

}  // namespace localdr::online
