#pragma once

#include <vector>

#include "io/record.hpp"
#include "regression/rows/samples.hpp"

namespace localdr {

/// What held-out rows showed about a classifier: which probabilities are too low for a true class,
/// and how far from the training rows a member of each class lies.
class Calibration {
 public:
  /// For each tested row, `probabilities` has one column a class, and `distances` one for each way
  /// in which `log_distances` measures.
  Calibration(const Samples& samples, const std::vector<Index>& tested, const Matrix& probabilities,
              const Matrix& distances);
  Calibration(const Record& record, const Samples& samples, Index measures);
  Record record() const;

  /// Whether a row, which is most likely of one class, resembles none.
  bool is_stranger(const ConstRow& distances, Index likeliest) const {
    return strangeness(distances, likeliest) > limit_;
  }
  /// For each class, the least probability that puts it in a set.
  RowArray thresholds(double coverage) const;

  /// The tested rows among all rows ever given, and the class that each was taken for.
  const std::vector<Index>& arrivals() const { return arrivals_; }
  const std::vector<Index>& taken_for() const { return taken_for_; }
  double accuracy() const { return accuracy_; }

 private:
  double strangeness(const ConstRow& distances, Index likeliest) const;

  std::vector<Index> arrivals_;
  std::vector<Index> classes_;
  std::vector<Index> taken_for_;
  // The probability of each tested row's own class: 1 if that was the likeliest, since a set always
  // holds it, and −1 if the row was taken for a stranger.
  Vector own_;
  double accuracy_ = 0;
  // For each class and each way to measure: the usual logarithm of the distance.
  Matrix usual_;
  RowArray weights_;
  double limit_ = 0;
};

}  // namespace localdr
