#pragma once

#include "regression/classes/class_model.hpp"
#include "regression/tuning/plan.hpp"
#include "regression/tuning/proposal.hpp"

namespace localdr {

/// Tries a family on each proposal, and keeps the members that the log loss gives weight. It adds
/// their views to `views`. `targets` has an indicator for every class.
ClassModel choose_votes(Job& job, const Samples& samples, std::vector<Proposal> proposals,
                        const Targets& targets, const Holdout& plan, std::vector<View>& views);

}  // namespace localdr
