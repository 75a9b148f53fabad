#pragma once

#include "regression/stack/member.hpp"
#include "regression/tuning/trials.hpp"

namespace localdr {

using Members = std::vector<std::shared_ptr<Member>>;

struct Stacking {
  /// With their weights and fallbacks, for a `Stack`.
  std::vector<std::shared_ptr<Member>> members;
  CrossFit cross_fit;
};

/// Tries a family on each proposal, weighs all their candidates, and makes those that have weight
/// on all rows. It adds the views that they need to `views`.
Stacking choose_members(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                        const TestedRows& tested, std::vector<View>& views);

/// Makes the members that have weight on all rows. `weights` runs over one trial after another.
Members keep_members(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                     const std::vector<Trial>& trials, const RowArray& weights,
                     const Targets& targets, std::vector<View>& views);

/// Adds a view unless an equal one is there, since outputs share what they have in common.
Index place_among(std::vector<View>& views, View view);

}  // namespace localdr
