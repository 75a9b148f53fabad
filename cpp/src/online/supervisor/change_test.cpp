#include "online/supervisor/change_test.hpp"

#include <algorithm>

namespace localdr::online {
namespace {

// An error of this many predicted standard deviations contradicts a context.
constexpr double kContradictingDeviations = 3;
// A stream is tested without end, so a run must be this much less likely than a single test asks.
// It takes 9 witnesses in a row, or 14 of 20.
constexpr double kRepeatedTests = 1000;
// A field that began this much news ago comes from an earlier visit. Passing it takes far less.
constexpr double kEarlierVisit = 50;

double chance_of(const std::bitset<kWitnesses>& alike) {
  return chance_of_run({alike, kWitnesses}, {}, 0);
}

}  // namespace

double contradiction(const ContextState& context, const Estimate& estimate, const ConstRow& y) {
  const auto limit = (kContradictingDeviations * estimate.variance.row().sqrt())
                         .max(kLeastChange * context.scale() + kSmallestScale);
  return ((y - estimate.mean.row()).abs().min(kLargestError) / limit).maxCoeff();
}

bool is_known_ground(const Model& model, const Blend& blend) {
  if (model.contexts[model.standalone()].weight < kMatureWeight) return false;
  // Coarser fields than these are met again by any motion, however new.
  constexpr int kFamiliarLevel = 4;
  int level = kFamiliarLevel;
  while (blend.nearest(level).count == 0) --level;
  const Nearest& nearest = blend.nearest(level);
  const auto first = nearest.neighbors.begin();
  return std::any_of(first, first + nearest.count, [&](const Neighbor& neighbor) {
    return model.context().path - model.fields[neighbor.field].birth > kEarlierVisit;
  });
}

void ChangeTest::clear() {
  sizes_ = {};
  favored_ = {};
}

int ChangeTest::hear(const Model& model, Query& query, const Estimate& estimate, const ConstRow& y,
                     double size) {
  std::copy_backward(sizes_.begin(), sizes_.end() - 1, sizes_.end());
  std::copy_backward(errors_.data(), errors_.data(kWitnesses - 1), errors_.data(kWitnesses));
  sizes_[0] = size;
  errors_.row(0) = (y - estimate.mean.row()).min(kLargestSample).max(-kLargestSample);

  const bool lasting = is_lasting();
  int next = lasting ? kNoContext : model.current;
  double least_chance = 1;
  Estimates both(model.outputs());
  const Estimate& theirs = both.settled;
  for (int index = 0; index < kContexts; ++index) {
    const ContextState& rival = model.contexts[index];
    favored_[index] <<= 1;
    // A young context is too unsure to be contradicted, so its parent is heard all the time.
    const bool is_heard = size > 1 || index == model.context().parent;
    if (!is_heard || !rival.in_use() || index == model.current) continue;
    query.estimate(index, both);
    const auto norm = [&](const auto& errors) {
      return (errors * rival.inverse_scale()).matrix().norm();
    };
    if (contradiction(rival, theirs, y) > 1 ||
        kAlike * norm(y - theirs.mean.row()) >= norm(errors_.row(0))) {
      continue;
    }
    const double chance = chance_of(favored_[index].set(0));
    if (chance < least_chance && is_beyond_chance(chance, lasting ? 1 : kRepeatedTests)) {
      least_chance = chance;
      next = index;
    }
  }
  return next;
}

bool ChangeTest::is_in_run() const {
  const auto contradicts = [](double size) { return size > 1; };
  return std::count_if(sizes_.begin(), sizes_.begin() + kWitnesses / 4, contradicts) > 1;
}

// A spike that is far larger than the run around it has no company, and so begins no context.
bool ChangeTest::is_lasting() const {
  if (sizes_[0] <= 1) return false;
  std::bitset<kWitnesses> alike;
  for (Index k = 0; k < kWitnesses; ++k)
    alike[k] = sizes_[k] > 1 && is_off_alike(sizes_[0], sizes_[k]);
  return is_beyond_chance(chance_of(alike), kRepeatedTests);
}

Scratch ChangeTest::spread_of_errors() const {
  Scratch spread(errors_.cols());
  for (Index i = 0; i < errors_.cols(); ++i) {
    std::array<double, kWitnesses> differences{};
    auto end = differences.begin();
    for (Index k = 1; k < kWitnesses; ++k) {
      if (sizes_[k] > 1) *end++ = std::abs(errors_(k, i) - errors_(0, i));
    }
    const auto median = differences.begin() + (end - differences.begin()) / 2;
    std::nth_element(differences.begin(), median, end);
    spread[i] = *median * *median;
  }
  return spread;
}

void ChangeTest::archive(Archive& archive) {
  archive.numbers("sizes", sizes_.data(), kWitnesses);
  archive.value("errors", errors_);
  std::array<Index, kContexts> favored{};
  for (int i = 0; i < kContexts; ++i) favored[i] = static_cast<Index>(favored_[i].to_ulong());
  archive.integers("favored", favored.data(), kContexts);
  if (archive.is_restoring()) std::copy(favored.begin(), favored.end(), favored_.begin());
}

}  // namespace localdr::online
