#include "online/supervisor/command.hpp"

#include <algorithm>
#include <cmath>

#include "online/supervisor/change_test.hpp"

namespace localdr::online {
namespace {

// The samples over which a context that starts from nothing fades in. A young model at full
// strength commands several times the torque that an arm needs.
constexpr double kFadeInSamples = 1800;
// A context that only corrects its parent takes this many, which keeps a short glitch out.
constexpr double kCorrectionFadeSamples = 200;
// A command may leave the range of the outputs seen by this share of that range.
constexpr double kRangeMargin = 0.1;
// Readings are plausible within this many times the root mean square of the trusted outputs.
constexpr double kPlausibleSizes = 10;
// A context follows the inputs if it leaves less than this share of the variance unexplained.
constexpr double kUnexplainedShare = 0.25;

// The share of the last readings in the command. It raises a loop's gain by at most
// 1 / (1 − share).
constexpr double kReadingShare = 0.85;
// Their share wherever a young model is very unsure. With a larger one, an arm that is far from its
// path overshoots on the way back.
constexpr double kBlindShare = 0.7;
// The samples over which they are averaged. Any more would delay them, and make a loop oscillate.
constexpr double kReadingMemory = 2;
// The base's error rises over this many samples, and falls over this much news.
constexpr double kErrorRise = 10;
constexpr double kErrorFall = 20;
// Distances are root mean squares of standard deviations. Readings correct the command out to this
// one. Unrelated points are 0.8 apart, since no input counts for more than 1.
constexpr double kCorrectionReach = 0.7;
// Within this distance, the wanted state counts as the measured one. It allows for noise.
constexpr double kSameState = 0.04;
// That distance grows as the fourth power of the base's error, to 1 at this share of the output's
// standard deviation. It thus stays small in a model that has learned its motion.
constexpr double kLargeError = 0.2;

// Rises from 0 to 1 with no slope at either end, so that a command does not jerk.
double smooth_step(double t) { return t * t * (3 - 2 * t); }

}  // namespace

Command::Command(Index outputs)
    : earned_(kContexts, outputs),
      followed_(1, outputs),
      mean_reading_(1, outputs),
      mean_base_(1, outputs),
      followed_share_(1, outputs),
      squared_error_(1, outputs) {}

void Command::start(const ConstRow& y) {
  earned_.matrix().setZero();
  trusted_ = 0;
  followed_.row() = mean_reading_.row() = mean_base_.row() = y;
  followed_share_.row() = squared_error_.row() = 0;
}

Scratch Command::mix(const Model& model, Query& query, Scratch& values) const {
  Scratch strength(earned_.row(model.current).unaryExpr(&smooth_step));
  if (trusted_ == model.current || strength.row().minCoeff() == 1) return strength;
  Estimates trusted(model.outputs());
  query.estimate(trusted_, trusted);
  for (Index i = 0; i < model.outputs(); ++i) {
    const double own = strength[i];
    const double other = (1 - own) * smooth_step(earned_(trusted_, i));
    strength[i] += other;
    if (other > 0) values[i] = (own * values[i] + other * trusted.settled.mean[i]) / strength[i];
  }
  return strength;
}

// The readings tell how far the base is off at the measured state, which corrects it at the wanted
// one. That fails if a load makes an arm sag, because the model then explains the extra torque by
// the sag. So the base's own difference between the two states is disregarded too, if they are
// close. The larger its recent errors, the further apart they may be.
void Command::correct(const Model& model, const Steps& inputs, const ConstRow& x,
                      Estimate& base) const {
  const auto smooth = inputs.are_small(model.scales.scale());
  if (!smooth.any()) return;
  const auto squares = ((x - inputs.last()) * model.scales.inverse()).square().min(1.0);
  const double square = smooth.select(squares, 0.0).sum() / static_cast<double>(smooth.count());
  const double far = square / (kCorrectionReach * kCorrectionReach);
  const ContextState& standalone = model.contexts[model.standalone()];
  const auto per_large_error = (standalone.inverse_scale() / kLargeError).square();
  const auto errors = squared_error_.row() * per_large_error;
  const auto is_same = 1 / (1 + (square / (kSameState + errors.square()).square()).square());
  // A young model's wild guess could hold an arm far from its path, so where it is unsure the
  // readings count at any distance.
  const double youth = std::clamp(2 - standalone.weight / kMatureWeight, 0.0, 1.0);
  const auto blind = youth * (base.variance.row() * per_large_error).min(1.0);
  // A guess that is less sure than a constant gives way to a cautious one, from the last samples.
  const auto worthless = (base.variance.row() * standalone.inverse_scale().square()).min(1.0);
  base.mean.row() +=
      youth * worthless * followed_share_.row() * (mean_base_.row() / 2 - base.mean.row());
  const auto correction = mean_reading_.row() - mean_base_.row() +
                          is_same.max(blind) * (mean_base_.row() - base.mean.row());
  const auto share =
      kBlindShare * blind + kReadingShare * (1 - blind) * std::max(0.0, 1 - far * far);
  base.mean.row() += share * followed_share_.row() * correction;
}

void Command::compute(const Model& model, const Steps& inputs, const SampleView& x,
                      SampleOut& out) const {
  Query query(model, x);
  Estimates both(model.outputs());
  query.estimate(model.current, both);
  Estimate& estimate = both.settled;
  const Scratch strength = mix(model, query, estimate.mean);
  correct(model, inputs, query.x().row(), estimate);
  for (Index i = 0; i < out.size(); ++i) {
    const double lowest = reference(model, i).lowest(0, i);
    const double highest = reference(model, i).highest(0, i);
    const double margin = kRangeMargin * (highest - lowest);
    out[i] = strength[i] * std::clamp(estimate.mean[i], lowest - margin, highest + margin);
  }
}

void Command::observe(const Model& model, Query& query, const ConstRow& predicted,
                      const ConstRow& y, double vote, double news) {
  Scratch base(predicted.min(kLargestSample).max(-kLargestSample));
  mix(model, query, base);
  const double rate = vote / kReadingMemory;
  for (Index i = 0; i < y.size(); ++i) {
    double& squared_error = squared_error_(0, i);
    const double error = std::abs(y[i] - base[i]);
    const double step = std::abs(y[i] - followed_(0, i));
    const double least = kLeastChange * reference(model, i).scale()[i];
    // A real torque that is far off neither leaps there nor repeats itself exactly.
    const bool leapt = step > std::max(least, error / 2);
    const bool doubtful = error > least && (leapt || step == 0);
    followed_share_(0, i) += rate * ((doubtful ? 0 : 1) - followed_share_(0, i));
    mean_base_(0, i) += rate * (base[i] - mean_base_(0, i));
    mean_reading_(0, i) += rate * ((doubtful ? base[i] : y[i]) - mean_reading_(0, i));
    if (doubtful) continue;
    followed_(0, i) = y[i];
    const double square =
        std::min(kLargestError, std::pow(mean_reading_(0, i) - mean_base_(0, i), 2));
    squared_error +=
        (square - squared_error) * (square > squared_error ? 1 / kErrorRise : news / kErrorFall);
  }
  for (Table* table : {&followed_share_, &mean_base_, &mean_reading_, &squared_error_})
    flush(*table);
}

// A stuck sensor repeats itself exactly. Readings far beyond the trusted ones must have lasted, and
// must follow the inputs.
bool Command::is_plausible(const Model& model, Index output) const {
  const ContextState& context = model.context();
  const ContextState& trusted = model.contexts[trusted_];
  const double mean = trusted.mean(0, output);
  const double shift = context.mean(0, output) - mean;
  const double variance = context.variance(0, output);
  if (variance == 0 && shift != 0) return false;
  const double size = std::sqrt(mean * mean + trusted.variance(0, output));
  if (std::sqrt(shift * shift + variance) <= kPlausibleSizes * size) return true;
  return context.weight > kMatureWeight &&
         context.squared_error(0, output) < kUnexplainedShare * variance;
}

void Command::earn(const Model& model, double samples) {
  const int parent = model.context().parent;
  const bool corrects = parent != kNoContext && earned_.row(parent).minCoeff() == 1;
  const double step = samples / (corrects ? kCorrectionFadeSamples : kFadeInSamples);
  for (Index i = 0; i < model.outputs(); ++i) {
    double& earned = earned_(model.current, i);
    if (earned < 1 && (model.current == trusted_ || is_plausible(model, i))) {
      earned = std::min(1.0, earned + step);
    }
  }
}

int Command::hand_over(const Model& model) {
  const double earned = earned_.row(model.current).minCoeff();
  if (earned > 0 && earned >= earned_.row(trusted_).minCoeff()) trusted_ = model.current;
  return trusted_;
}

void Command::archive(Archive& archive, const Model& model) {
  archive.non_negative("earned", earned_);
  archive.integer("trusted", trusted_, 0, kContexts - 1);
  archive.value("followed", followed_);
  archive.value("mean_reading", mean_reading_);
  archive.value("mean_base", mean_base_);
  archive.non_negative("presence", followed_share_);
  archive.non_negative("squared_error", squared_error_);
  require_intact(earned_.matrix().maxCoeff() <= 1, "a share is above 1");
  require_intact(model.contexts[trusted_].in_use(), "a context is missing");
}

}  // namespace localdr::online
