#pragma once

#include "online/archive.hpp"
#include "online/limits.hpp"
#include "support/chance.hpp"

namespace localdr::online {

/// How far each output's noise reaches on its longer side. To cut skewed noise off at a fixed bound
/// would bias the prediction. Its tail has no gap, so each error makes room for a somewhat larger
/// one, whereas glitches lie far beyond the rest.
class Tail {
 public:
  explicit Tail(Index outputs) : largest_(1, outputs), usual_(1, outputs) {}

  void clear() { largest_.row() = usual_.row() = 0; }
  /// Call it with the errors of an ordinary sample.
  void add(const ConstRow& errors) {
    largest_.row() = (errors.abs() > largest_.row().abs()).select(errors, largest_.row());
    usual_.row() += (errors.abs() - usual_.row()) / kMemory;
    flush(usual_);
  }
  /// Call it with a wild sample. Glitches of all sizes would otherwise make room for one another.
  void shorten() {
    largest_.row() /= 2;
    flush(largest_);
  }
  /// The size up to which these errors are a part of the tail. It is negative on the shorter side.
  auto reach(const ConstRow& errors) const {
    return (kAlike * largest_.row() * errors.sign()).min(kLongest * usual_.row());
  }

  void archive(Archive& archive) {
    archive.value("largest", largest_);
    archive.non_negative("usual", usual_);
  }

 private:
  /// In mean absolute errors. Beyond it lies less than 1% of the mean of lognormal noise.
  static constexpr double kLongest = 30;
  /// In samples: few enough to forget the errors of a young model.
  static constexpr double kMemory = 100;

  /// The largest error, with its sign, and the mean size of the latest ones.
  Table largest_;
  Table usual_;
};

}  // namespace localdr::online
