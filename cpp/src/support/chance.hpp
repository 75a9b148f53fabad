#pragma once

// Whether a surprise has more company than mistakes would have. Nothing here allocates.

#include <bitset>

#include "localdr/types.hpp"

namespace localdr {

/// Errors are alike if they are on one side, and neither is this many times the other.
constexpr double kAlike = 3;
inline bool is_off_alike(double error, double other) {
  return kAlike * other / error > 1 && kAlike * error / other > 1;
}

/// The most similar samples, or the nearest in time, that are asked about a surprise.
constexpr Index kWitnesses = 20;

/// The chance of at least `hits` in `trials`, if each has the chance `rate`.
double chance_of_hits(Index hits, Index trials, double rate);

/// For the samples that came before a surprise, or after it, nearest first: which were off alike.
struct Run {
  void add(bool is_alike) { alike[count++] = is_alike; }
  bool is_full() const { return count == kWitnesses; }
  /// How many were off alike before the first that was not.
  Index unbroken() const {
    Index length = 0;
    while (length < count && alike[length]) ++length;
    return length;
  }

  std::bitset<kWitnesses> alike;
  Index count = 0;
};

/// The test for a lasting change: the chance that mistakes alone would give a surprise such company
/// in time. `rate` is the share of all samples that are off alike. Mistakes also come in runs, so
/// each sample counts for less than an independent one would.
double chance_of_run(const Run& before, const Run& after, double rate);

/// Whether company that has this chance makes a surprise real. `size` is the surprise as a multiple
/// of the limit beyond which it is suspect: a larger one does more harm, and needs more evidence.
bool is_beyond_chance(double chance, double size);

}  // namespace localdr
