#include "regression/tuning/family.hpp"

#include <algorithm>
#include <utility>

#include "regression/member_kinds.hpp"
#include "regression/tuning/metrics.hpp"
#include "regression/tuning/pls_entries.hpp"

namespace localdr {

Index Family::work(Index folds, Index tested, Breadth breadth) {
  constexpr Index kMembersOfAKind = 5;
  const Index pls = breadth.is_narrow
                        ? 2 * tested
                        : kMembersOfAKind * tested + (folds + 1) * slope_samples(tested);
  return pls + (breadth.has_kernels ? kMembersOfAKind * tested : 0);
}

Family::Family(Job& job, const Context& context, const GlobalFit& global_pls, Index components,
               Breadth breadth, std::vector<bool> wanted)
    : job(job),
      context(context),
      global_pls(global_pls),
      components(components),
      breadth(breadth),
      wanted_(std::move(wanted)) {
  for (const MemberKind& kind : member_kinds()) {
    if (kind.is_for_classes == context.set.targets.are_classes()) kind.enter(*this);
  }
}

void Family::add(const std::function<std::shared_ptr<Member>()>& make) {
  const std::size_t place = members.size();
  members.push_back(wanted_.empty() || (place < wanted_.size() && wanted_[place]) ? make()
                                                                                  : nullptr);
}

std::vector<Entrant> Family::entrants() const {
  std::vector<Entrant> all;
  for (Index m = 0, fit = -1; m < size_of(members); ++m) {
    for (Index c = 0; c < size_of(members[m]->candidates); ++c) {
      if (c == 0 || !members[m]->shares_fit_with_previous(c)) ++fit;
      all.push_back({m, c, fit});
    }
  }
  return all;
}

void for_each_family(Job& job, const Samples& samples, const Proposal& proposal,
                     const TestedRows& tested, const std::vector<Fold>& folds, Index components,
                     const std::vector<bool>& wanted,
                     const std::function<void(const Fold&, const Family&)>& visit) {
  const TrainingSet set = proposal.view.set(samples, tested.targets);
  const Index directions = std::max(components, Family::kMostDirections);
  const std::vector<Index> pool = tested.plan.pool(tested.folds, most_global_rows(tested.targets));
  const auto make_some = [&](Index begin, Index end) {
    std::vector<Neighborhood> rows;
    for (Index f = begin; f < end; ++f)
      rows.push_back(tested.targets.evenly(tested.plan.training(folds[f], pool)));
    Table column_weights;
    std::vector<GlobalFit> fits;
    {
      FoldFitter fitter(set, {}, pool, std::move(rows));
      column_weights = proposal.column_weights(fitter);
      fits = fitter.fit({directions}, column_weights);
    }
    for (Index f = begin; f < end; ++f) {
      const Targets training = tested.targets.only(tested.plan.training(folds[f]));
      std::optional<View> focused;
      if (proposal.is_focused()) {
        focused = proposal.view.weighted(column_weights.row(f - begin));
        // The global member alone needs no search.
        if (wanted.size() != 1)
          prepare_for_members(*focused, samples, training, proposal.breadth,
                              size_of(folds[f].tested));
      }
      const Context context(samples, focused ? *focused : proposal.view, training);
      visit(folds[f], Family(job, context, fits[f - begin], components, proposal.breadth, wanted));
    }
  };
  parallel_for(
      job, size_of(folds),
      FoldFitter::batch_size(job, set, Method::kPls, size_of(folds), directions),
      [&] { return make_some; }, copies_at_once(set.x));
}

}  // namespace localdr
