#pragma once

#include <vector>

#include "regression/fallback.hpp"
#include "regression/trials.hpp"

namespace localdr {

/// What the trials of one output decide.
struct StackWeights {
  /// Those with weight, and only their counts with weight.
  std::vector<Member> members;
  Index global_count = 1;
  double global_weight = 1;
  /// The T² per component up to which a local model needs no fallback.
  double trust = Fallback::kUsualTrust;
};

/// At each tested row, under weights that had not seen its run: the stack's error, and the standard
/// deviation of its members' predictions. Both are in working units.
struct CrossFit {
  Vector errors;
  Vector spreads;
};

/// `runs` are those of `Folds`. It turns the bare errors in `trials` into those after fallback.
StackWeights weigh_trials(Job& job, Trials& trials, const std::vector<Index>& runs,
                          CrossFit& cross_fit);

}  // namespace localdr
