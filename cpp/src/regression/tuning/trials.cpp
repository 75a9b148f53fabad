#include "regression/tuning/trials.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "regression/tuning/race.hpp"
#include "regression/tuning/squared_loss.hpp"

namespace localdr {
namespace {

// The folds in the order of their turns. A heat takes its folds from all over the rows, and joins
// the next if too few rows have been tested to judge by.
std::vector<std::vector<Fold>> heats_of(const FoldList& list) {
  constexpr Index kHeats = 4;
  // For each of ten folds in a row, the heat that it runs in.
  constexpr Index kHeatOfFold[] = {2, 1, 0, 3, 2, 3, 3, 0, 3, 1};
  constexpr Index kFewestToJudge = 50;
  std::vector<std::vector<Fold>> heats(1);
  Index rows = 0;
  for (Index heat = 0; heat < kHeats; ++heat) {
    for (Index f = 0; f < size_of(list.folds); ++f) {
      if (kHeatOfFold[f % 10] != heat) continue;
      rows += size_of(heats.back().emplace_back(list.folds[f]).tested);
    }
    if (rows >= kFewestToJudge && !heats.back().empty()) heats.emplace_back();
  }
  if (heats.back().empty()) heats.pop_back();
  return heats;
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
        side_by_side ? copies_at_once(samples.x) : 1);
    if (size_of(seen) == tested.shares.size()) break;

    const Entries entries = take_entries(trials);
    const RowArray shares = tested.shares(seen) / tested.shares(seen).sum();
    std::vector<Index> parts;
    parts.reserve(seen.size());
    for (const Index i : seen) parts.push_back(tested.parts[i]);
    const SquaredLoss loss(entries.results.row(trials[0].global_count - 1), shares, parts);
    // The share that a fit needs to go on grows with the rows that have been tested.
    constexpr double kRowsToSettle = 2000;
    const double settled = std::min(static_cast<double>(seen.size()) / kRowsToSettle, 1.0);
    RowArray weights = weigh(entries, loss, shares, settled * loss.least_share(tested.shares));
    // The first view's global model goes on, as the measure of drift.
    weights[0] = 1;
    for (Index r = 0, first = 0; r < size_of(trials); first += size_of(trials[r++].entrants))
      races[r].keep(weights.segment(first, size_of(trials[r].entrants)));
  }
  return trials;
}

}  // namespace localdr
