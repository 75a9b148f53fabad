#include "online/supervisor/startup.hpp"

#include <algorithm>

namespace localdr::online {

bool Startup::was_false(const SampleView& x, const SampleView& y, Index number,
                        const Model& model) {
  count_ = std::min(count_, kStartupSamples) + 1;
  if (count_ <= kUnjudged || is_over()) return false;
  const Index reading = count_ - kUnjudged - 1;
  const auto values = x.transpose().array();
  if (reading == 0) x_bounds_.row(0) = x_bounds_.row(1) = values;
  x_bounds_.row(0) = x_bounds_.row(0).min(values);
  x_bounds_.row(1) = x_bounds_.row(1).max(values);
  readings_.matrix().col(reading) = y;
  // A stream whose starts all look false for this long is taken as it is.
  constexpr Index kLastRestart = 5000;
  if (count_ < kStartupSamples || number > kLastRestart) return false;

  const auto x_span = x_bounds_.row(1) - x_bounds_.row(0);
  bool sliver = !model.scales.given() && (kGlitchDeviations * x_span < model.scales.scale()).any();
  for (Index i = 0; i < y.size(); ++i) {
    sliver |= kGlitchDeviations * usual_span(i) < model.context().scale()[i];
  }
  if (sliver) {
    count_ = 1;
    readings_.matrix().setZero();
  }
  return sliver;
}

// The span of the middle half, which further glitches do not widen. An output that mostly holds one
// value, such as a switch, has only its whole span.
double Startup::usual_span(Index output) {
  double* sorted = readings_.data(output);
  std::sort(sorted, sorted + kReadings);
  const double middle = sorted[kReadings - 1 - kReadings / 4] - sorted[kReadings / 4];
  return middle > 0 ? middle : sorted[kReadings - 1] - sorted[0];
}

void Startup::archive(Archive& archive) {
  archive.integer("count", count_, 1, kStartupSamples + 1);
  if (count_ <= kUnjudged || count_ >= kStartupSamples) return;
  archive.value("x_bounds", x_bounds_);
  archive.value("readings", readings_);
}

}  // namespace localdr::online
