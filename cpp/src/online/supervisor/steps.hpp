#pragma once

#include "online/archive.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

/// How each column of a stream moves from one sample to the next.
class Steps {
 public:
  explicit Steps(Index columns);

  void start(const ConstRow& values);
  void add(const ConstRow& values, double news);

  ConstRow last() const { return last_.row(); }
  /// The factor by which a column's standard deviation grows if exact repeats count once. Without
  /// it, a mass of zeros would make every other value look wild.
  /// A rare value takes two moves, one there and one back.
  auto sparsity() const {
    return (2 * (total_ + 1) / (moves_.row() + 1) - 1).max(1.0).sqrt().min(kLargestSparsity);
  }
  /// Whether each column has of late moved in steps far smaller than its `scale`.
  auto are_small(const ConstRow& scale) const {
    return squared_steps_.row() < (kSmallStep * scale).square();
  }
  /// Whether to doubt a sample because it moves a column that has never varied. Call it once with
  /// each sample.
  bool doubts(const ConstRow& values, const ConstRow& mean, const ConstRow& scale);

  void archive(Archive& archive);

 private:
  /// A set point that has moved once should not make room for any glitch.
  static constexpr double kLargestSparsity = 10;
  /// In standard deviations. Independent samples move by 1.4.
  static constexpr double kSmallStep = 0.2;

  Table last_;
  /// The mean square of the latest steps.
  Table squared_steps_;
  /// The news in all samples, and for each column in those that moved it.
  double total_ = 0;
  Table moves_;
  Table doubted_;
};

}  // namespace localdr::online
