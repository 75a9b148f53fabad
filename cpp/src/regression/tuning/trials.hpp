#pragma once

#include "regression/tuning/contest.hpp"
#include "regression/tuning/family.hpp"

namespace localdr {

/// How a family's candidates did, from folds that had not seen the rows.
struct Trial {
  /// The errors in scaled units, after falling back. The first are those of the global model.
  Entries entries;
  std::vector<Entrant> entrants;
  /// The largest count that was tried.
  Index components = 0;
  /// The global count that the local members fall back on, and from which remoteness.
  Index global_count = 1;
  double remoteness_limit = 0;
};

/// A trial for each proposal, of the candidates that stayed in the running. After some of the
/// folds, and again after more, the fits that a stack of all candidates has no use for drop out.
std::vector<Trial> try_families(Job& job, const Samples& samples,
                                const std::vector<Proposal>& proposals, const TestedRows& tested);

/// Those of one trial after another. The trials are left without them.
Entries take_entries(std::vector<Trial>& trials);

}  // namespace localdr
