#pragma once

#include "regression/tuning/contest.hpp"

namespace localdr {

/// In scaled units, where y varies by about 1.
constexpr double kRoundingError = 1e-11;
/// A few hundred errors cannot rank near-equal candidates, so each weight costs its square times
/// this share of its candidate's squared error. That spreads the weights.
constexpr double kStackRidge = 0.3;

/// For results that are errors in scaled units. The weights sum to 1.
class SquaredLoss : public Loss {
 public:
  SquaredLoss() = default;
  /// It reads how much the rows drift from a global model's errors in the parts of a cross-fit.
  SquaredLoss(const ConstRow& errors, const RowArray& shares, const std::vector<Index>& parts);

  RowArray best_weights(const Entries& entries, const RowArray& shares,
                        RowArray start) const override;
  double least_share(const RowArray& shares) const override;

 private:
  // The square of each part's mean error over what chance would make it, averaged over the parts.
  double drift_ = 0;
};

}  // namespace localdr
