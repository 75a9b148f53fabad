#include "online/supervisor/input_screen.hpp"

#include <algorithm>
#include <utility>

#include "online/supervisor/startup.hpp"

namespace localdr::online {
namespace {

// Wild inputs that keep coming more often than this are taken for a part of the signal.
constexpr double kGlitchRate = 0.01;
// Wild inputs that roam are set apart for as long as the stream had run before, from
// kMatureWeight up to this. It can be long because new fields learn them meanwhile.
constexpr double kMostRoaming = 1000;
// Each departure counts as this many samples: a stream that keeps leaving is soon accepted.
constexpr double kDepartureCost = 16;

}  // namespace

void InputScreen::clear() {
  roaming_ = 0;
  away_ = false;
}

InputScreen::Verdict InputScreen::judge(const ConstRow& x, const Scales& scales, Steps& steps) {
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
    glide_ = 0;
  } else if (is_far_from(landing_.row())) {
    ++roaming_;  // staying near the landing, as a stuck sensor does, needs no wider scale
    // Garbage leaps about. A real motion, as after a rest, goes on in small steps.
    const auto distance = [&](const Table& from) { return scales.distance(x, from.row()); };
    const bool glides = 2 * distance(last_) < distance(landing_);
    glide_ = glides ? glide_ + 1 : 0;
    if (glide_ > kMatureWeight) roaming_ += kMostRoaming;
  }
  last_.row() = x;
  const double enough = std::clamp(scales.weight(), kMatureWeight, kMostRoaming);
  roaming_ = std::clamp(roaming_, 0.0, enough + kDepartureCost);
  return away_ && roaming_ <= enough;
}

void InputScreen::archive(Archive& archive) {
  archive.non_negative("roaming", roaming_);
  archive.integer("away", away_, 0, 1);
  archive.value("landing", landing_);
  archive.value("last", last_);
  archive.non_negative("glide", glide_);
}

}  // namespace localdr::online
