#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "online/scales.hpp"
#include "online/storage.hpp"

namespace localdr::online {

/// Keeps wild readings out of the scales until they have become too common to be glitches. If they
/// went in at any weight, each would widen the bound by which the next is judged.
class Screen {
 public:
  enum class Verdict {
    kAccept,
    kSetApart,  // a wild input, which may be a new region: only fields out there may learn it
    kSkip,
  };

  Screen(Index inputs, Index outputs)
      : x_tallies_(1, inputs), y_tallies_(1, outputs), landing_(1, inputs) {}

  /// Call it with each sample.
  Verdict judge(const ConstRow& x, const ConstRow& y, const Scales& scales);
  void clear();

  Record record() const;
  void restore(const Record& record);

 private:
  static bool doubts_first_move(double deviation, double& tally);
  static bool doubts_output(double deviations, double& tally);
  bool sets_apart(const ConstRow& x, const ConstRow& y, const Scales& scales);

  /// Each column's count of readings that were to be skipped.
  Table x_tallies_;
  Table y_tallies_;
  /// The evidence that the inputs range wider than their scales.
  double roaming_ = 0;
  /// Whether the last input was wild, and the first of that run.
  bool away_ = false;
  Table landing_;
};

// Counts a reading of a column that has never varied. Returns whether to skip it.
inline bool Screen::doubts_first_move(double deviation, double& tally) {
  return std::abs(deviation) >= kSmallestScale && ++tally <= kDoubtedMoves;
}

// The same for an output that has varied.
inline bool Screen::doubts_output(double deviations, double& tally) {
  const bool wild = std::abs(deviations) > kOutputGlitchDeviations;
  tally = std::clamp(tally + (wild ? 1 : -kGlitchRate), 0.0, kDoubtedOutputs + 2);
  return wild && tally <= kDoubtedOutputs;
}

inline Screen::Verdict Screen::judge(const ConstRow& x, const ConstRow& y, const Scales& scales) {
  if (scales.weight() < kFarRun) return Verdict::kAccept;
  bool doubted = false;
  for (Index j = 0; j < x.size(); ++j) {
    if (scales.inverse_input()[j] > 0) continue;
    doubted |= doubts_first_move(x[j] - scales.input_mean()[j], x_tallies_(0, j));
  }
  for (Index i = 0; i < y.size(); ++i) {
    const double deviation = y[i] - scales.output_mean()[i];
    const double inverse = scales.inverse_output()[i];
    doubted |= inverse > 0 ? doubts_output(deviation * inverse, y_tallies_(0, i))
                           : doubts_first_move(deviation, y_tallies_(0, i));
  }
  if (doubted) return Verdict::kSkip;
  return sets_apart(x, y, scales) ? Verdict::kSetApart : Verdict::kAccept;
}

inline bool Screen::sets_apart(const ConstRow& x, const ConstRow& y, const Scales& scales) {
  const bool was_away = away_;
  away_ = scales.input_distance(x, scales.input_mean()) > kGlitchDeviations;
  if (!away_) {
    roaming_ -= kGlitchRate * kDepartureCost;
  } else if (!was_away) {
    roaming_ += kDepartureCost;
    landing_.row() = x;
  } else if (scales.input_distance(x, std::as_const(landing_).row()) > kGlitchDeviations) {
    ++roaming_;  // staying near the landing, as a stuck sensor does, needs no wider scale
  }
  const double enough = std::clamp(scales.weight(), kPatience, kMostRoaming);
  // An output that has left too bears the input out, as when a robot first moves.
  const bool borne_out = away_ && scales.output_distance(y) > kGlitchDeviations;
  if (borne_out) roaming_ += enough / kFarRun;
  roaming_ = std::clamp(roaming_, 0.0, enough + kDepartureCost);
  return away_ && !borne_out && roaming_ <= enough;
}

inline void Screen::clear() {
  x_tallies_.row() = 0;
  y_tallies_.row() = 0;
  roaming_ = 0;
  away_ = false;
}

inline Record Screen::record() const {
  Record record;
  record.set("x_tallies", x_tallies_).set("y_tallies", y_tallies_).set("landing", landing_);
  record.set("roaming", roaming_).set("away", away_);
  return record;
}

inline void Screen::restore(const Record& record) {
  restore_table(record, "x_tallies", x_tallies_);
  restore_table(record, "y_tallies", y_tallies_);
  restore_table(record, "landing", landing_);
  roaming_ = non_negative(record, "roaming");
  away_ = record.flag("away");
}

}  // namespace localdr::online
