#pragma once

#include <optional>

#include "io/record.hpp"
#include "regression/diagnostics/error_model.hpp"

namespace localdr {

/// What the references that arrive after `fit` show about one output, each predicted before it was
/// learnt: how to correct the predictions, and how wide the intervals must be.
///
/// It runs offsets that follow the errors at several rates. It does so for the stack with the added
/// rows, and for the *settled* stack without them. All count as far as they have lately been right.
/// Errors are in scaled units.
class Tracker {
 public:
  /// One reference.
  struct Score {
    /// The reference less the bare prediction, with and without the added rows.
    double error;
    double settled_error;
    /// What the error model expected there.
    double expected;
    /// From 0 to 1.
    double weight;
  };

  explicit Tracker(const ErrorModel& errors);
  explicit Tracker(const Record& record);
  Record record() const;

  void learn(const Score& score, const ErrorModel& errors);
  /// For a stack that has been tuned on all rows, and whose unit is 1 / `factor` times as large.
  /// With a `level`, its references were corrected to that offset from the settled stack.
  Tracker settled_anew(const ErrorModel& errors, double factor, std::optional<double> level) const;

  double offset() const { return (weights().array() * offsets_.array()).sum(); }
  double settled_share() const { return weights().row(1).sum(); }
  /// In place of `ErrorModel::multiple`.
  double multiple(double coverage, const ErrorModel& errors) const;
  /// How many times larger the errors have lately been than the held-out ones, or else 1.
  double excess(const ErrorModel& errors) const;

 private:
  Matrix weights() const;
  Vector multiples(const ErrorModel& errors) const;

  // A row for the grown stack and one for the settled, and a column for each rate.
  Matrix offsets_;
  Matrix losses_;
  double count_ = 0;
  // Fading sums of the errors' sizes, and of the sizes that were expected.
  double error_sum_;
  double expected_sum_;
  // For some coverages, the logarithm of a further factor that makes the misses come out right.
  Vector corrections_;
};

}  // namespace localdr
