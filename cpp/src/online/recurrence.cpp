#include "online/recurrence.hpp"

#include <algorithm>
#include <cmath>

#include "online/storage.hpp"
#include "online/tuning.hpp"

namespace localdr::online {

void Recurrence::add_ordinary(double weight) {
  log_odds_ = std::max(0.0, log_odds_ + weight * std::log(1 - kEventRate));
}

bool Recurrence::add_wild(double size, Index number, double glitch_rate, double weight) {
  if (log_odds_ == 0) size_ = size;
  const bool fits = size < kEventSizeRatio * size_;
  size_ = std::clamp(size, size_ / kEventSizeRatio, size_ * kEventSizeRatio);
  // A burst falls in one place whatever its cause, so it counts once.
  if (number - number_ > kBurstSamples) {
    const double gain =
        std::log(kEventRate / std::clamp(glitch_rate, kLeastGlitchRate, kEventRate));
    log_odds_ = std::min(log_odds_ + weight * gain, 2 * kEventLogOdds);
  }
  number_ = number;
  return fits && log_odds_ >= kEventLogOdds;
}

// Most fields have nothing to save.
Record Recurrence::record() const {
  Record record;
  if (number_ > 0) record.set("log_odds", log_odds_).set("size", size_).set("number", number_);
  return record;
}

void Recurrence::restore(const Record& record) {
  if (!record.has("number")) return;
  log_odds_ = non_negative(record, "log_odds");
  size_ = non_negative(record, "size");
  number_ = record.integer("number", 1, kLargestCount);
}

}  // namespace localdr::online
