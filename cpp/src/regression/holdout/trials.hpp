#pragma once

#include "regression/holdout/plan.hpp"
#include "regression/stack/proposal.hpp"

namespace localdr {

/// How every candidate of a family did on the tested rows, from folds that had not seen them. The
/// tables have a row for each candidate, in the family's order, and a column for each tested row.
struct Trial {
  /// The global candidates come first, and there are this many.
  Index components = 0;
  /// Without any fallback, in the output's scaled units.
  Table errors;
  Table remoteness;
};

/// Makes the family again in every fold, for one output. A view that is not focused must have been
/// prepared for it. It tries more components for as long as
/// the error, under the tested rows' `shares`, is still falling.
Trial try_family(Job& job, const Samples& samples, const Proposal& proposal, const Targets& targets,
                 const Holdout& plan, const FoldList& folds, const RowArray& shares);

}  // namespace localdr
