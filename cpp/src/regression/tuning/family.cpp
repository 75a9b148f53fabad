#include "regression/tuning/family.hpp"

#include <algorithm>
#include <utility>

#include "regression/member_kinds.hpp"
#include "regression/tuning/count_search.hpp"
#include "regression/tuning/metrics.hpp"

namespace localdr {

Index Family::work(Index folds, Index tested, Breadth breadth) {
  constexpr Index kMembersOfAKind = 5;
  const Index pls = breadth.is_narrow
                        ? 2 * tested
                        : kMembersOfAKind * tested + (folds + 1) * std::min(tested, kSlopeSamples);
  return pls + (breadth.has_kernels ? kMembersOfAKind * tested : 0);
}

Family::Family(Job& job, const Context& context, Index components, Breadth breadth,
               std::vector<bool> wanted)
    : job(job),
      context(context),
      components(components),
      breadth(breadth),
      wanted_(std::move(wanted)),
      global_pls_(context.set, {}) {
  global_pls_.prepare(global_rows(context.set.targets), {std::max(components, kMostDirections)});
  for (const MemberKind& kind : member_kinds()) kind.enter(*this);
}

void Family::add(const std::function<std::shared_ptr<Member>()>& make) {
  const std::size_t place = members.size();
  members.push_back(wanted_.empty() || (place < wanted_.size() && wanted_[place]) ? make()
                                                                                  : nullptr);
}

}  // namespace localdr
