#pragma once

#include <algorithm>

#include "io/record.hpp"
#include "online/scratch.hpp"

namespace localdr::online {

constexpr Index kNoField = -1;
constexpr int kNoContext = kContexts;

/// A prediction, and the variance of its error.
struct Estimate {
  explicit Estimate(Index outputs) : mean(outputs), variance(outputs) {}

  /// Copies only the values in use, where `=` would copy all the room for them.
  void assign(const Estimate& other) {
    mean.row() = other.mean.row();
    variance.row() = other.variance.row();
  }

  Scratch mean;
  Scratch variance;
};

/// One state of the world, such as an arm with a certain payload. It has its own root and fields.
/// They learn the outputs themselves, or else what the context's parent leaves unexplained. A
/// parent has no parent of its own. Only the current context learns, so the others stay as they
/// were.
struct Context {
  Context(Index inputs, Index outputs);

  bool in_use() const { return root != kNoField; }
  bool has_earned_all() const { return earned.row().minCoeff() == 1; }
  /// From 0 to 1. It is high while a controller already applies a context that has learned little.
  double urgency() const {
    return seamless ? std::min(1.0, (1 - familiarity) / kUrgentNovelty) : 0;
  }

  /// Starts from one sample, with the spread and the range of the parent's outputs if there is one.
  void restart(const ConstRow& y, double sample_weight, const Context* from);
  /// Adds outputs, and what was predicted for them.
  void add(const ConstRow& y, const ConstRow& predicted, double sample_weight);

  /// The variance of the outputs, or the parent's if that is larger.
  ConstRow spread() const { return spread_.row(); }
  /// The root of that, and its inverse. Both are 0 for an output that has not varied.
  ConstRow scale() const { return scale_.row(); }
  ConstRow inverse_scale() const { return inverse_scale_.row(); }
  /// An error too small to tell of a change. It is positive.
  auto negligible_error() const { return kNegligibleShare * scale() + kSmallestScale; }
  /// The least error that is worth a context of its own.
  auto least_change() const { return kLeastChange * scale() + kSmallestScale; }
  /// The error of so many of an estimate's standard deviations, capped for one that is very unsure.
  auto bound(const Estimate& estimate, double deviations) const {
    return (deviations * estimate.variance.row().sqrt()).min(kAlwaysWildScales * scale()) +
           negligible_error();
  }
  bool is_close(const Estimate& estimate, const ConstRow& y) const {
    return ((y - estimate.mean.row()).abs() <= least_change()).all();
  }
  bool is_contradicted(const Estimate& estimate, const ConstRow& y) const {
    const auto size = (y - estimate.mean.row()).abs();
    return (size > bound(estimate, kContradictingDeviations).max(least_change())).any();
  }

  Record record() const;
  void restore(const Record& record, Index fields);

  Index root = kNoField;
  int parent = kNoContext;
  /// Whether it began in a continuous stream with no jump in the outputs. Commanding it then makes
  /// no jump either, and a glitch of an output cannot have caused it.
  bool seamless = false;
  /// The time in half-lives when it last learned. It stays at 0 without forgetting.
  double clock = 0;
  /// The share of recent samples that fell near an old field of its own.
  double familiarity = 0;

  /// The total weight and the statistics of the outputs that it has learned.
  double weight = 0;
  Table mean;
  Table variance;
  Table squared_error;
  Table lowest;
  Table highest;
  /// For each output, from 0 to 1: how far the feed-forward command has moved over to it.
  Table earned;
  /// The last input that it learned, and the mean of the last few targets.
  Table latest_x;
  Table latest_target;

 private:
  void derive();

  Table parent_variance_;
  Table spread_;
  Table scale_;
  Table inverse_scale_;
};

}  // namespace localdr::online
