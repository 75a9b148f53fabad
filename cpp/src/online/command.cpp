#include "online/command.hpp"

#include <algorithm>
#include <cmath>

namespace localdr::online {
namespace {

// Rises from 0 to 1 with no slope at either end, so that a command does not jerk.
double smooth_step(double t) { return t * t * (3 - 2 * t); }

void keep_in_range(const Context& context, Scratch& values) {
  const ConstRow lowest = context.lowest.row();
  const ConstRow highest = context.highest.row();
  const auto margin = kRangeMargin * (highest - lowest);
  values.row() = values.row().max(lowest - margin).min(highest + margin);
}

// From 0 to 1: how near the query lies to the last input that the context learned.
double nearness(const Model& model, const Query& query) {
  Scratch away(model.inputs());
  away.row() = query.x().row() - model.context().latest_x.row();
  const double squared_distance = std::max(0.0, model.atlas.squared_length(away));
  return squared_distance < kLeanSquaredReach ? 1 - squared_distance / kLeanSquaredReach : 0;
}

// A young context has seen one thin path, so its slopes across that path are guesses. An arm that
// strays from its plan can then stay astray, as samples of where it is do not correct the command
// for where it should be. The latest targets do, since they include the feedback.
void lean_on_latest(const Model& model, Query& query, Estimate& estimate) {
  const Context& context = model.context();
  const ConstRow latest = context.latest_target.row();
  Scratch inherited(model.outputs());
  inherited.row() = 0;
  if (context.parent != kNoContext) inherited.row() = query.standalone(context.parent).mean.row();
  const auto own = estimate.mean.row() - inherited.row();

  // Where a young context is less sure than a constant would be, its guess can tip an arm over.
  const double youth = std::clamp(2 - context.weight / kYouthSamples, 0.0, 1.0);
  const auto known =
      context.spread() / estimate.variance.row().max(kSmallestScale * kSmallestScale);
  estimate.mean.row() += youth * (1 - known.min(1.0)) * (kBlindLean * latest - own);

  if (!context.seamless) return;
  estimate.mean.row() += kLean * context.urgency() * nearness(model, query) * (latest - own);
}

// Whether what a context has learned of an output may be commanded. A stuck sensor repeats itself
// exactly. Readings far beyond the trusted ones must have lasted, and must follow the inputs.
bool is_plausible(const Context& context, const Context& trusted, Index output) {
  const double mean = trusted.mean(0, output);
  const double shift = context.mean(0, output) - mean;
  const double variance = context.variance(0, output);
  if (variance == 0 && shift != 0) return false;
  const double size = std::sqrt(mean * mean + trusted.variance(0, output));
  if (context.seamless || std::sqrt(shift * shift + variance) <= kPlausibleSizes * size)
    return true;
  return context.weight > kMatureWeight &&
         context.squared_error(0, output) < kUnexplainedShare * variance;
}

}  // namespace

void command(const Model& model, Query& query, SampleOut& out) {
  const Context& current = model.context();
  Estimate estimate(model.outputs());
  out.setZero();
  if (model.trusted != model.current && !current.has_earned_all()) {
    const Context& trusted = model.contexts[model.trusted];
    query.estimate(model.trusted, estimate);
    keep_in_range(trusted, estimate.mean);
    for (Index i = 0; i < out.size(); ++i) {
      out[i] = smooth_step(trusted.earned(0, i)) * estimate.mean[i];
    }
  }
  query.estimate(model.current, estimate);
  lean_on_latest(model, query, estimate);
  keep_in_range(current, estimate.mean);
  for (Index i = 0; i < out.size(); ++i) {
    const double share = smooth_step(current.earned(0, i));
    out[i] = (1 - share) * out[i] + share * estimate.mean[i];
  }
}

void earn(Model& model, double weight) {
  Context& context = model.context();
  if (!model.confirmed && !context.seamless) return;
  double samples = kFadeInSamples;
  if (context.parent != kNoContext && model.contexts[context.parent].has_earned_all()) {
    samples = context.seamless ? kSeamlessFadeSamples : kCorrectionFadeSamples;
  }
  for (Index i = 0; i < model.outputs(); ++i) {
    double& earned = context.earned(0, i);
    if (earned == 1) continue;
    if (model.current == model.trusted || is_plausible(context, model.contexts[model.trusted], i)) {
      earned = std::min(1.0, earned + weight / samples);
    }
  }
}

}  // namespace localdr::online
