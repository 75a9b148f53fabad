#pragma once

#include "online/archive.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

/// Watches for an input that leaps to another value and stays there, as a product grade does.
/// Surprises that begin then show that the model has yet to learn what that input does, and not
/// that the world has changed.
class Switches {
 public:
  explicit Switches(Index inputs);

  void start(const ConstRow& x);
  /// Call it with each sample, the news in it, whether its prediction was far off, and whether a
  /// run of surprises was under way before.
  void add(const ConstRow& x, double news, bool missed, bool in_run);
  /// Whether a switch accounts for a surprise at the last sample.
  bool explain() const { return (leaps_.row() > 0).any(); }

  void archive(Archive& archive);

 private:
  Table last_;
  /// The mean square of each input's latest steps, those of 0 included.
  Table pace_;
  /// Where the inputs landed, and how far each leapt. That is 0 once it has moved on.
  Table landing_;
  Table leaps_;
  /// The news that must pass without a surprise before the model is taken to know the new values.
  double patience_ = 0;
};

}  // namespace localdr::online
