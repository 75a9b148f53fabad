#pragma once

#include <optional>
#include <vector>

#include "io/record.hpp"
#include "regression/diagnostics/error_model.hpp"

namespace localdr {

/// How one sample that arrived after `fit` was predicted. An error is the reference less the bare
/// prediction, in scaled units.
struct Score {
  /// Its row, and the first row of its batch, among all rows ever given.
  Index arrival = 0;
  Index batch = 0;
  /// With the rows before its batch, and with the other samples of the batch as well.
  double error = 0;
  double error_within = 0;
  /// With only the rows that the model was tuned on.
  double settled_error = 0;
  /// The size that the error model expected there.
  double expected = 0;
  /// From 0 to 1.
  double weight = 0;
  /// The squared Mahalanobis distance of its inputs.
  double distance = 0;
  /// How far its error belongs to a regime, and so does not correct all rows. From 0 to 1.
  double in_regime = 0;
};

/// How to correct the predictions of one output, and how wide its intervals must be.
///
/// It runs offsets that follow the errors at several rates. It does so for the stack with the added
/// rows, and for the *settled* stack without them. Each offset is weighted by its recent
/// accuracy, and their mixture by the probability that it beats the uncorrected stack.
class Tracker {
 public:
  explicit Tracker(const ErrorModel& errors);
  explicit Tracker(const Record& record);
  Record record() const;

  /// Takes scores in time order. The order within a batch has no effect.
  void learn(const std::vector<Score>& scores, const ErrorModel& errors);
  /// Gives the offsets their full weight, for rows that are known to need a correction.
  void apply_in_full();
  /// For a stack that has been tuned on all rows, and whose unit is 1 / `factor` times as large.
  /// With a `level`, its references were corrected to that offset from the settled stack.
  Tracker settled_anew(const ErrorModel& errors, double factor, std::optional<double> level) const;

  double offset() const { return (weights_.array() * offsets_.array()).sum(); }
  double settled_share() const { return weights_.row(1).sum(); }
  /// The offset that the settled stack alone would need.
  double drift() const;
  /// In place of `ErrorModel::multiple`.
  double multiple(double coverage, const ErrorModel& errors) const;
  /// How many times larger the errors have lately been than the held-out ones, or else 1.
  double excess(const ErrorModel& errors) const;

 private:
  using Scores = std::vector<Score>::const_iterator;

  void learn_batch(Scores first, Scores last, const Vector& shapes);
  void follow_misses(Scores first, Scores last, double total, const Vector& shapes);
  /// The share of their mean error by which so many references move each offset.
  RowArray gains(double references) const;
  Matrix mixture() const;
  void weigh();
  Vector shapes(const ErrorModel& errors) const;
  Vector multiples(const Vector& shapes) const;

  Vector rates_;
  // A row for the grown stack and one for the settled, and a column for each rate.
  Matrix offsets_;
  Matrix losses_;
  Matrix weights_;
  // The loss of the mixture of all, and the number of references that the losses hold.
  double mixed_loss_;
  double remembered_;
  double count_ = 0;
  // Fading sums of the errors' sizes, and of the sizes that were expected.
  double error_sum_;
  double expected_sum_;
  // For some coverages, the logarithm of a further factor that makes the misses come out right.
  Vector coverages_;
  Vector corrections_;
};

}  // namespace localdr
