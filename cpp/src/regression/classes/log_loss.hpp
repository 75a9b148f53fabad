#pragma once

#include "regression/tuning/contest.hpp"

namespace localdr {

/// Turns scores into probabilities.
inline void softmax(Row scores) {
  scores = (scores - scores.maxCoeff()).exp();
  scores /= scores.sum();
}

/// For results that are each class's score, of about unit size: the log loss of the softmax of
/// their weighted sum, plus a ridge. The weights may have any sum.
class LogLoss : public Loss {
 public:
  /// The class of each tested row.
  explicit LogLoss(std::vector<Index> classes) : classes_(std::move(classes)) {}

  RowArray best_weights(const Entries& entries, const RowArray& shares,
                        RowArray start) const override;

 private:
  /// Leaves the probabilities in `sum`.
  double loss_at(const Table& scores, const RowArray& shares, const RowArray& weights,
                 Table& sum) const;

  std::vector<Index> classes_;
};

}  // namespace localdr
