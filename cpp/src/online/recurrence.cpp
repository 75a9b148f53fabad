#include "online/recurrence.hpp"

#include <algorithm>
#include <cmath>

#include "online/storage.hpp"

namespace localdr::online {

bool Recurrence::add(const WildSample& sample) {
  const bool alike = number_ > 0 && is_like_the_last(sample);
  const double growth = alike ? sample.error[output_] / error_ : 1;
  error_ *= std::clamp(growth, 1 / kEventSizeRatio, kEventSizeRatio);
  if (sample.vote > 0) {
    const double gain = alike ? evidence(sample) : -kMismatchCost;
    log_odds_ = std::clamp(log_odds_ + sample.vote * gain, 0.0, 2 * kEventLogOdds);
    if (log_odds_ == 0) {
      output_ = sample.worst;
      error_ = sample.error[output_];
    }
    if (alike || log_odds_ == 0) {
      number_ = sample.number;
      onsets_ = sample.onsets;
      visits_ = 0;
    }
  }
  return alike && growth < kEventSizeRatio && log_odds_ >= kEventLogOdds;
}

// Whether it has the same sign, and no other output is far wilder.
bool Recurrence::is_like_the_last(const WildSample& sample) const {
  const auto excess = [&](Index i) { return std::abs(sample.error[i]) / sample.bound[i]; };
  return sample.error[output_] / error_ > 0 &&
         excess(sample.worst) < kEventSizeRatio * excess(output_);
}

// The log of how many times more often runs began here than anywhere, over what chance would give.
// For a rate r, the mean of that ratio by chance is below 1 − log r.
double Recurrence::evidence(const WildSample& sample) const {
  const auto since = [](Index now, Index then) {
    return static_cast<double>(std::max<Index>(1, now - then));
  };
  const double rate = std::min(1.0, since(sample.onsets, onsets_) / since(sample.number, number_));
  const double ratio = 1 / (rate * since(visits_, 0));
  return std::log(std::min(ratio, kLargestRateRatio) /
                  std::min(1 - std::log(rate), kChanceRateRatio));
}

// Most places have nothing to save.
Record Recurrence::record() const {
  Record record;
  if (number_ == 0) return record;
  record.set("log_odds", log_odds_).set("output", output_).set("error", error_);
  record.set("number", number_).set("onsets", onsets_).set("visits", visits_);
  return record;
}

void Recurrence::restore(const Record& record, Index outputs) {
  if (!record.has("number")) return;
  log_odds_ = non_negative(record, "log_odds");
  output_ = record.integer("output", 0, outputs - 1);
  error_ = record.number("error");
  number_ = record.integer("number", 1, kLargestCount);
  onsets_ = record.integer("onsets", 0, kLargestCount);
  visits_ = record.integer("visits", 0, kLargestCount);
}

}  // namespace localdr::online
