#include "support/chance.hpp"

#include <algorithm>
#include <cmath>

namespace localdr {

double chance_of_hits(Index hits, Index trials, double rate) {
  const auto real = [](Index count) { return static_cast<double>(count); };
  // No more than the expected number is no evidence, whatever its exact chance.
  if (real(hits) <= rate * real(trials)) return 1;
  double term = std::pow(1 - rate, real(trials - hits));
  for (Index k = 0; k < hits; ++k) term *= rate * real(trials - k) / real(hits - k);
  double total = 0;
  for (Index k = hits; k <= trials; ++k) {
    total += term;
    term *= real(trials - k) / real(k + 1) * rate / (1 - rate);
  }
  return total;
}

double chance_of_run(const Run& before, const Run& after, double rate) {
  constexpr double kChanceOfRepeatedMistake = 0.25;
  rate = std::max(rate, kChanceOfRepeatedMistake);
  double least = 1;
  // The least likely stretch of time around the surprise ends at samples that are off alike.
  for (Index back = 0, earlier = 0; back <= before.count; ++back) {
    if (back > 0 && !before.alike[back - 1]) continue;
    for (Index on = 0, later = 0; on <= after.count; ++on) {
      if (on > 0 && !after.alike[on - 1]) continue;
      least = std::min(least, chance_of_hits(earlier + later++, back + on, rate));
    }
    ++earlier;
  }
  return least;
}

bool is_beyond_chance(double chance, double size) {
  constexpr double kChanceAtTheLimit = 0.01;
  return chance * std::max(size, 1.0) < kChanceAtTheLimit;
}

}  // namespace localdr
