#include "regression/tuning/stacking.hpp"

#include <algorithm>
#include <utility>

#include "regression/engine/fallback.hpp"
#include "regression/tuning/pls_entries.hpp"
#include "regression/tuning/squared_loss.hpp"

namespace localdr {
namespace {

Members weighted_members(Job& job, const Context& context, Breadth breadth, const Trial& trial,
                         const RowArray& weights, bool needs_lead) {
  std::vector<bool> wanted(trial.entrants.back().member + 1);
  for (Index e = 0; e < weights.size(); ++e) {
    if (weights[e] > 0) wanted[trial.entrants[e].member] = true;
  }
  const GlobalFit global(context.set, {}, global_rows(context.set.targets),
                         {std::max(trial.components, Family::kMostDirections)});
  const Family family(job, context, global, trial.components, breadth, wanted);
  for (Index e = 0; e < weights.size(); ++e) {
    const auto [member, candidate, fit] = trial.entrants[e];
    if (weights[e] > 0) family.members[member]->candidates[candidate].weight = weights[e];
  }
  Members kept;
  std::copy_if(family.members.begin(), family.members.end(), std::back_inserter(kept),
               [](const auto& member) { return member != nullptr; });
  for (const auto& member : kept) {
    std::vector<Candidate>& all = member->candidates;
    all.erase(
        std::remove_if(all.begin(), all.end(), [](const Candidate& c) { return c.weight == 0; }),
        all.end());
  }
  if (context.set.targets.are_classes()) return kept;
  if (needs_lead && std::none_of(kept.begin(), kept.end(), std::mem_fn(&Member::as_lead)))
    kept.push_back(weightless_lead(context, trial.global_count));
  const FallbackRule rule{global.linear(context.set, trial.global_count), trial.remoteness_limit,
                          false};
  for (const auto& member : kept) member->fall_back_on(rule);
  return kept;
}

}  // namespace

Index place_among(std::vector<View>& views, View view) {
  const auto same = std::find_if(views.begin(), views.end(),
                                 [&](const View& other) { return view.sees_as(other); });
  const Index place = same - views.begin();
  if (same == views.end()) {
    views.push_back(std::move(view));
  } else {
    *same = std::move(view);
  }
  return place;
}

Stacking choose_members(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                        const TestedRows& tested, std::vector<View>& views) {
  const Targets& targets = tested.targets;
  std::vector<Trial> trials = try_families(job, samples, proposals, tested);
  const Entries entries = take_entries(trials);
  const SquaredLoss loss(entries.results.row(trials[0].global_count - 1), tested.shares,
                         tested.parts);
  const RowArray weights = weigh(entries, loss, tested.shares, loss.least_share(tested.shares));

  CrossFit held_out = cross_fit(job, entries, loss, tested.shares, tested.parts, weights);
  return {keep_members(job, samples, std::move(proposals), trials, weights, targets, views),
          std::move(held_out)};
}

Members keep_members(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                     const std::vector<Trial>& trials, const RowArray& weights,
                     const Targets& targets, std::vector<View>& views) {
  Members members;
  for (Index f = 0, first = 0; f < size_of(proposals); first += size_of(trials[f++].entrants)) {
    const RowArray own = weights.segment(first, size_of(trials[f].entrants));
    if (f > 0 && own.sum() == 0) continue;
    const Index view =
        place_among(views, proposals[f].is_focused() ? proposals[f].focused(samples, targets)
                                                     : std::move(proposals[f].view));
    if (!proposals[f].breadth.is_narrow && !targets.are_classes())
      prepare_for_members(views[view], samples, targets, proposals[f].breadth, samples.end());
    for (const auto& member : weighted_members(job, {samples, views[view], targets},
                                               proposals[f].breadth, trials[f], own, f == 0))
      members.emplace_back(member)->view = view;
  }
  return members;
}

}  // namespace localdr
