#include "online/supervisor/event_test.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace localdr::online {

EventTest::EventTest(Index inputs, Index outputs)
    : inputs_(inputs, kSamples), errors_(kWitnesses, outputs) {}

void EventTest::clear() {
  inputs_.matrix().setZero();
  errors_.matrix().setZero();
  ordinary_ = {};
  wild_ = 0;
}

// Reservoir sampling. A hash of the number stands in for a random draw, so that runs repeat.
void EventTest::add_ordinary(const ConstRow& x, Index number) {
  Index place = ++ordinary_[open_group()];
  if (place >= kGroup) {
    std::uint64_t hash = static_cast<std::uint64_t>(number) * 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 32)) * 0xBF58476D1CE4E5B9;
    place = 1 + static_cast<Index>((hash >> 16) % static_cast<std::uint64_t>(place));
  }
  if (place < kGroup) inputs_.matrix().col(open_group() * kGroup + place) = x.transpose();
}

void EventTest::add_wild(const ConstRow& x, const ConstRow& errors) {
  inputs_.matrix().col(open_group() * kGroup) = x.transpose();
  errors_.row(open_group()) = errors;
  ++wild_;
  errors_.row(open_group()) = 0;
  ordinary_[open_group()] = 0;
}

// Nearness is tried along each input, since a contact is narrow in few of them, and in all at once.
// An event may also lie beyond a threshold, so the samples farthest out toward x are tried too.
double EventTest::chance(const ConstRow& x, const Scales& scales, Index output,
                         double error) const {
  Distances absent = Distances::Constant(HUGE_VAL);
  std::array<Index, kWitnesses> alike{};
  Index count = 0;
  for (Index group = 0; group < kWitnesses; ++group) {
    const Index first = group * kGroup;
    absent.segment(first + 1, std::min(ordinary_[group], kGroup - 1)) = 0;
    if (group < wild_ && group != open_group()) absent[first] = 0;
    // Larger errors count too, so that the flanks of a steep peak have its company.
    const double other = errors_(group, output);
    if (kAlike * other / error > 1) alike[count++] = first;
  }
  if (count == 0) return 1;
  const double rate = static_cast<double>(count) / static_cast<double>((absent == 0).count());

  double least = 1;
  const auto try_neighborhoods = [&](const Distances& distances) {
    for (Index k = 0; k < count; ++k) {
      const double radius = distances[alike[k]];
      const Index trials = (distances <= radius).count();
      if (trials > 2 * kWitnesses) continue;
      const Index hits = std::count_if(alike.begin(), alike.begin() + count,
                                       [&](Index other) { return distances[other] <= radius; });
      least = std::min(least, chance_of_hits(hits, trials, rate));
    }
  };
  Distances total = absent;
  Distances inward = absent;
  for (Index j = 0; j < x.size(); ++j) {
    // An input that has moved only in wild samples has no scale yet, and sets them far apart.
    const double inverse = 1 / std::max(scales.scale()[j], kSmallestScale);
    const auto differences = (x[j] - inputs_.row(j)) * inverse;
    total += differences.square();
    inward += (x[j] - scales.mean()[j]) * inverse * differences;
    try_neighborhoods(absent + differences.square());
  }
  try_neighborhoods(total);
  try_neighborhoods(inward);
  return std::min(1.0, least * static_cast<double>(x.size() + 2));
}

void EventTest::archive(Archive& archive) {
  archive.value("inputs", inputs_);
  archive.value("errors", errors_);
  archive.integer("wild", wild_);
  archive.integers("ordinary", ordinary_.data(), kWitnesses);
}

}  // namespace localdr::online
