#pragma once

#include "regression/tuning/contest.hpp"
#include "regression/tuning/proposal.hpp"
#include "regression/tuning/tested_rows.hpp"

namespace localdr {

/// How a family's candidates did, from folds that had not seen the rows.
struct Trial {
  /// A member by its place in the family, and one of its candidates.
  struct Entrant {
    Index member;
    Index candidate;
  };

  /// The errors in scaled units, after falling back. The first are those of the global model.
  Entries entries;
  std::vector<Entrant> entrants;
  /// The largest count that was tried.
  Index components = 0;
  /// The global count that the local members fall back on, and from which remoteness.
  Index global_count = 1;
  double remoteness_limit = 0;
};

/// Makes the family again in every fold. A view that is not focused must have been prepared for it.
/// It tries more components for as long as the error is still falling.
Trial try_family(Job& job, const Samples& samples, const Proposal& proposal,
                 const TestedRows& tested);

}  // namespace localdr
