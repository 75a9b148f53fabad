#include "online/input_screen.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "online/storage.hpp"

namespace localdr::online {

InputScreen::Verdict InputScreen::judge(const ConstRow& x, const Scales& scales) {
  if (scales.weight() < kFarRun) return Verdict::kAccept;
  bool doubted = false;
  for (Index j = 0; j < x.size(); ++j) {
    const bool first_move =
        scales.inverse()[j] == 0 && std::abs(x[j] - scales.mean()[j]) >= kSmallestScale;
    if (first_move && ++first_moves_(0, j) <= kDoubtedMoves) doubted = true;
  }
  if (doubted) return Verdict::kSkip;
  return sets_apart(x, scales) ? Verdict::kSetApart : Verdict::kAccept;
}

bool InputScreen::sets_apart(const ConstRow& x, const Scales& scales) {
  const bool was_away = away_;
  away_ = scales.distance(x, scales.mean()) > kGlitchDeviations;
  if (!away_) {
    roaming_ -= kGlitchRate * kDepartureCost;
  } else if (!was_away) {
    roaming_ += kDepartureCost;
    landing_.row() = x;
  } else if (scales.distance(x, std::as_const(landing_).row()) > kGlitchDeviations) {
    ++roaming_;  // staying near the landing, as a stuck sensor does, needs no wider scale
  }
  const double enough = std::clamp(scales.weight(), kPatience, kMostRoaming);
  roaming_ = std::clamp(roaming_, 0.0, enough + kDepartureCost);
  return away_ && roaming_ <= enough;
}

void InputScreen::clear() {
  first_moves_.row() = 0;
  roaming_ = 0;
  away_ = false;
}

Record InputScreen::record() const {
  Record record;
  record.set("first_moves", first_moves_).set("landing", landing_);
  record.set("roaming", roaming_).set("away", away_);
  return record;
}

void InputScreen::restore(const Record& record) {
  restore_table(record, "first_moves", first_moves_);
  restore_table(record, "landing", landing_);
  roaming_ = non_negative(record, "roaming");
  away_ = record.flag("away");
}

}  // namespace localdr::online
