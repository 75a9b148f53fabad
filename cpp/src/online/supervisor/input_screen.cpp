#include "online/supervisor/input_screen.hpp"

#include <algorithm>
#include <utility>

#include "online/storage.hpp"
#include "online/supervisor/startup.hpp"

namespace localdr::online {
namespace {

// Wild inputs that keep coming more often than this are taken for a part of the signal.
constexpr double kGlitchRate = 0.01;
// Wild inputs that roam are set apart for as long as the stream had run before, within these
// bounds. It can be long because new fields learn them meanwhile.
constexpr double kLeastRoaming = 100;
constexpr double kMostRoaming = 1000;
// Each departure counts as this many samples: a stream that keeps leaving is soon accepted.
constexpr double kDepartureCost = 16;
// A scale that grows in proportion to time, as at any start, is only twice its average.
constexpr double kOutgrowth = 5;

}  // namespace

void InputScreen::clear() {
  roaming_ = averaged_ = 0;
  away_ = false;
}

InputScreen::Verdict InputScreen::judge(const ConstRow& x, const Scales& scales, Steps& steps) {
  average_scale_.row() += (scales.scale() - average_scale_.row()) / ++averaged_;
  if (scales.weight() < kUnjudged) return Verdict::kAccept;
  if (steps.doubts(x, scales.mean(), scales.scale())) return Verdict::kSkip;
  return sets_apart(x, scales, steps) ? Verdict::kSetApart : Verdict::kAccept;
}

bool InputScreen::sets_apart(const ConstRow& x, const Scales& scales, const Steps& steps) {
  const auto is_far_from = [&](const auto& point) {
    return ((x - point).abs() * scales.inverse() > kGlitchDeviations * steps.sparsity()).any();
  };
  const bool was_away = std::exchange(away_, is_far_from(scales.mean()));
  if (!away_) {
    roaming_ -= kGlitchRate * kDepartureCost;
  } else if (!was_away) {
    roaming_ += kDepartureCost;
    landing_.row() = x;
  } else if (is_far_from(landing_.row())) {
    ++roaming_;  // staying near the landing, as a stuck sensor does, needs no wider scale
  }
  const double enough = std::clamp(scales.weight(), kLeastRoaming, kMostRoaming);
  roaming_ = std::clamp(roaming_, 0.0, enough + kDepartureCost);
  return away_ && roaming_ <= enough;
}

bool InputScreen::finds_outgrown(const Scales& scales) const {
  const auto grown = (scales.scale() > kOutgrowth * average_scale_.row()).count();
  return averaged_ > kLeastRoaming && 2 * grown > (scales.scale() > 0).count();
}

Record InputScreen::record() const {
  Record record;
  record.set("roaming", roaming_).set("away", away_).set("landing", landing_);
  record.set("average_scale", average_scale_).set("averaged", averaged_);
  return record;
}

void InputScreen::restore(const Record& record) {
  roaming_ = non_negative(record, "roaming");
  away_ = record.flag("away");
  restore_table(record, "landing", landing_);
  restore_non_negative(record, "average_scale", average_scale_);
  averaged_ = non_negative(record, "averaged");
}

}  // namespace localdr::online
