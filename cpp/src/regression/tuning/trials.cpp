#include "regression/tuning/trials.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "regression/tuning/race.hpp"
#include "regression/tuning/squared_loss.hpp"

namespace localdr {
namespace {

// The folds in the order of their turns. A heat takes its folds from all over the rows, and is
// large enough to judge by.
std::vector<std::vector<Fold>> heats_of(const FoldList& list) {
  static const int kScheme = knob("SCHEME", 0);
  constexpr Index kHeatOfFolds[][10] = {{2, 1, 0, 2, 1, 2, 1, 0, 2, 1}, {1, 2, 0, 2, 2, 2, 2, 0, 2, 1},
     {2, 1, 0, 3, 2, 3, 3, 0, 3, 1}};
  static const Index kFewestInHeat = knob("HEAT", 50);
  std::vector<std::vector<Fold>> heats(1);
  Index rows = 0;
  for (Index heat = 0; heat < 4; ++heat) {
    for (Index f = 0; f < size_of(list.folds); ++f) {
      if (kHeatOfFolds[kScheme][f % 10] != heat) continue;
      rows += size_of(heats.back().emplace_back(list.folds[f]).tested);
    }
    if (rows >= kFewestInHeat && !heats.back().empty()) heats.emplace_back();
  }
  if (heats.back().empty()) heats.pop_back();
  return heats;
}

// A candidate is of use if it has weight, or if chance alone may be why some would not help.
std::vector<bool> useful_candidates(const Entries& entries, const Loss& loss,
                                    const RowArray& shares) {
  static const double kChance = knob("Z", 0);
  const RowArray weights = loss.best_weights(entries, shares, {});
  Table stack(1, shares.size());
  combine_rows(weights.data(), entries.results, weights.size(), stack.data());
  std::vector<bool> is_useful;
  for (Index c = 0; c < weights.size(); ++c) {
    const RowArray harm = shares * stack.row() * (entries.results.row(c) - stack.row());
    is_useful.push_back(weights[c] > 0 || (kChance > 0 && harm.sum() < kChance * harm.matrix().norm()));
  }
  return is_useful;
}

}  // namespace

Entries take_entries(std::vector<Trial>& trials) {
  Entries entries;
  for (Trial& trial : trials) entries.append(std::exchange(trial.entries, {}));
  return entries;
}

std::vector<Trial> try_families(Job& job, const Samples& samples,
                                const std::vector<Proposal>& proposals, const TestedRows& tested) {
  std::deque<Race> races;
  for (const Proposal& proposal : proposals) races.emplace_back(job, samples, proposal, tested);
  std::vector<Trial> trials(races.size());
  std::vector<Index> seen;
  for (const std::vector<Fold>& heat : heats_of(tested.folds)) {
    const bool is_first = seen.empty();
    for (const Fold& fold : heat) {
      for (Index i = 0; i < size_of(fold.tested); ++i) seen.push_back(fold.start + i);
    }
    std::sort(seen.begin(), seen.end());
    const auto run = [&](Index r, Index /*end*/) {
      is_first ? races[r].start(heat, seen) : races[r].run(heat);
      trials[r] = races[r].result(seen);
    };
    // With too few races for the threads, those share each race's folds.
    const bool side_by_side = size_of(proposals) >= job.threads();
    parallel_for(
        job, size_of(proposals), 1, [&] { return run; },
        side_by_side ? proposals[0].most_at_once(samples) : 1);
    if (size_of(seen) == tested.shares.size()) break;

    const Entries entries = take_entries(trials);
    const RowArray shares = tested.shares(seen) / tested.shares(seen).sum();
    std::vector<Index> parts;
    for (const Index i : seen) parts.push_back(tested.parts[i]);
    const SquaredLoss loss(entries.results.row(trials[0].global_count - 1), shares, parts);
    std::vector<bool> is_useful = useful_candidates(entries, loss, shares);
    // The first view's global model is the measure of drift.
    is_useful[0] = true;
    auto own = is_useful.begin();
    for (Index r = 0; r < size_of(trials); own += size_of(trials[r++].entrants))
      races[r].keep({own, own + size_of(trials[r].entrants)});
  }
  return trials;
}

}  // namespace localdr
