#pragma once

#include <vector>

#include "regression/holdout/trials.hpp"

namespace localdr {

/// What its trial decides for one family.
struct FamilyWeights {
  /// The global count that its local members fall back on, and from which remoteness.
  Index global_count = 1;
  double remoteness_limit = 0;
  Index components = 0;
  /// One for each candidate.
  RowArray weights;
};

/// The stack at the tested rows. They are cut into 2 to 10 parts, and the weights are fitted again
/// without each, so that they do not flatter its errors.
struct CrossFit {
  /// The part of each tested row.
  std::vector<Index> parts;
  /// The error, and the standard deviation of the candidates' predictions, in scaled units.
  Vector errors;
  Vector spreads;
};

struct StackWeights {
  std::vector<FamilyWeights> families;
  CrossFit cross_fit;
};

/// The candidates of all families that compete for weight, and their errors.
class Contest {
 public:
  /// `shares` are the tested rows' own weights, which sum to 1.
  Contest(RowArray shares, const FoldList& folds);

  /// Chooses the family's fallback, and enters its candidates.
  void enter(const Trial& trial);
  StackWeights decide(Job& job) const;

 private:
  RowArray robust_weights(const RowArray& row_weights, RowArray start) const;
  void cross_fit_part(Index part, const RowArray& start, CrossFit& cross_fit) const;

  RowArray shares_;
  std::vector<Index> parts_;
  Table errors_;
  double unseen_error_ = 0;
  std::vector<FamilyWeights> families_;
};

}  // namespace localdr
