#pragma once

#include "regression/stack/member.hpp"
#include "regression/tuning/trials.hpp"

namespace localdr {

struct Stacking {
  /// With their weights and fallbacks, for a `Stack`.
  std::vector<std::shared_ptr<Member>> members;
  CrossFit cross_fit;
};

/// Tries a family on each proposal, weighs all their candidates, and makes those that have weight
/// on all rows. It adds the views that they need to `views`.
Stacking choose_members(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                        const TestedRows& tested, std::vector<View>& views);

}  // namespace localdr
