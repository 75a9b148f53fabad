#pragma once

#include <vector>

#include "io/record.hpp"
#include "neighbors/neighborhood.hpp"
#include "regression/rows/samples.hpp"

namespace localdr {

/// The logarithm of a query's mean distance to its few nearest neighbours.
double log_distance(const Neighborhood& nearby, double unit = 1);

/// What held-out rows showed about a classifier: which probabilities are too low for a true class,
/// and how far from the training rows a member of each class lies.
class Calibration {
 public:
  /// For each tested row, `probabilities` has one column a class, and `distances` a `log_distance`
  /// in each of some metrics.
  Calibration(const Samples& samples, const std::vector<Index>& tested, const Matrix& probabilities,
              const Matrix& distances);
  Calibration(const Record& record, const Samples& samples, Index measures);
  Record record() const;

  /// How unlike its likeliest class a row is. Beyond the limit it resembles none.
  double strangeness(const ConstRow& distances, Index likeliest) const;
  double limit() const { return limit_; }
  /// At a high coverage the limit rises, so that empty sets do not use up the allowed misses.
  double limit(double coverage) const;
  /// Whether more of some rows are beyond the limit, or any further, than chance explains.
  bool holds_strangers(const Vector& strangeness) const;
  /// For each class, the least probability that puts it in a set.
  RowArray thresholds(double coverage) const;

  /// The tested rows among all rows ever given, and the class that each was taken for.
  const std::vector<Index>& arrivals() const { return arrivals_; }
  const std::vector<Index>& taken_for() const { return taken_for_; }
  double accuracy() const { return accuracy_; }

 private:
  std::vector<Index> arrivals_;
  std::vector<Index> classes_;
  std::vector<Index> taken_for_;
  // The probability of each tested row's own class: 1 if that was the likeliest, since a set
  // holds that unless it is empty.
  Vector own_;
  Vector strangeness_;
  double accuracy_ = 0;
  // For each class and each way to measure: the usual logarithm of the distance.
  Matrix usual_;
  RowArray weights_;
  double limit_ = 0;
  double far_limit_ = 0;
};

}  // namespace localdr
