#include "online/supervisor/news.hpp"

#include <algorithm>
#include <cmath>

#include "online/storage.hpp"

namespace localdr::online {

void News::start(const ConstRow& x) {
  smoothed_.row() = anchor_.row() = x;
  gathered_ = 0;
}

double News::measure(const ConstRow& x, const Atlas& atlas, bool continuous) {
  // The path that counts as one sample, in the metric under which the stream has unit variance.
  constexpr double kStride = 0.1;
  // Enough samples to calm the noise of an acceleration, and to learn replicates after a jump.
  constexpr double kSmoothing = 4;
  smoothed_.row() += (x - smoothed_.row()) / kSmoothing;
  flush(smoothed_);
  const Scratch leash(smoothed_.row() - anchor_.row());
  const double length = std::sqrt(std::max(0.0, atlas.squared_length(leash)));
  const double drag = std::max(0.0, length - kStride);
  if (drag > 0) anchor_.row() += std::min(1.0, drag / length) * leash.row();

  const double news = continuous ? std::min(1.0, drag / kStride) : 1;
  gathered_ += std::max(news, kSlowestPace);
  if (gathered_ >= 1) gathered_ = 0;
  return news;
}

Record News::record() const {
  return Record().set("smoothed", smoothed_).set("anchor", anchor_).set("gathered", gathered_);
}

void News::restore(const Record& record) {
  restore_table(record, "smoothed", smoothed_);
  restore_table(record, "anchor", anchor_);
  gathered_ = non_negative(record, "gathered");
}

}  // namespace localdr::online
