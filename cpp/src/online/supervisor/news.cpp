#include "online/supervisor/news.hpp"

#include <algorithm>
#include <cmath>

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
  const Scratch gap(smoothed_.row() - anchor_.row());
  const double length = std::sqrt(std::max(0.0, atlas.squared_length(gap)));
  const double drag = std::max(0.0, length - kStride);
  if (drag > 0) anchor_.row() += std::min(1.0, drag / length) * gap.row();

  const double news = continuous ? std::min(1.0, drag / kStride) : 1;
  gathered_ += std::max(news, kSlowestPace);
  if (gathered_ >= 1) gathered_ = 0;
  return news;
}

void News::archive(Archive& archive) {
  archive.value("smoothed", smoothed_);
  archive.value("anchor", anchor_);
  archive.non_negative("gathered", gathered_);
}

}  // namespace localdr::online
