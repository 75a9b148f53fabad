#pragma once

#include "online/archive.hpp"
#include "online/learner/tuning.hpp"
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

/// A fine field that the stream is still passing through for the first time returns the last few
/// readings. That is the best guess there, but it would hide a change, and in a command it would
/// return the feedback and make the loop swing. So the *settled* estimate leaves such fields out.
struct Estimates {
  explicit Estimates(Index outputs) : best(outputs), settled(outputs) {}

  void assign(const Estimates& other) {
    best.assign(other.best);
    settled.assign(other.settled);
  }
  /// A child's own errors include whatever its parent gets wrong, so its variance stands.
  void add_parent(const Estimates& parent) {
    best.mean.row() += parent.best.mean.row();
    settled.mean.row() += parent.settled.mean.row();
  }

  Estimate best;
  Estimate settled;
};

/// One state of the world, such as an arm with a certain payload. It has its own root and fields.
/// They learn the outputs themselves, or else what the context's parent leaves unexplained. A
/// parent has no parent of its own. Only the current context learns, so the others stay as they
/// were.
struct ContextState {
  explicit ContextState(Index outputs);

  bool in_use() const { return root != kNoField; }

  /// Starts from one sample, with the range of the parent's outputs if there is one. Its spread
  /// will never be less than the parent's, or than `least_spread`.
  void restart(const ConstRow& y, double sample_weight, const ContextState* from,
               const ConstRow& least_spread);
  /// Adds outputs, and what was predicted for them.
  void add(const ConstRow& y, const ConstRow& predicted, double sample_weight);

  /// The variance of the outputs, or the least spread if that is larger.
  ConstRow spread() const { return spread_.row(); }
  /// The root of that, and its inverse. Both are 0 for an output that has not varied.
  ConstRow scale() const { return scale_.row(); }
  ConstRow inverse_scale() const { return inverse_scale_.row(); }
  /// The share of each output's spread that the predictions have missed.
  auto unexplained() const { return (squared_error.row() * inverse_scale().square()).min(1.0); }

  void archive(Archive& archive);

  Index root = kNoField;
  int parent = kNoContext;
  /// How often the weight of its oldest samples has been halved.
  double clock = 0;
  /// The news in all its samples. Fields age by it.
  double path = 0;

  /// The total weight and the statistics of the outputs that it has learned.
  double weight = 0;
  Table mean;
  Table variance;
  Table squared_error;
  Table lowest;
  Table highest;

 private:
  void derive();

  Table least_spread_;
  Table spread_;
  Table scale_;
  Table inverse_scale_;
};

}  // namespace localdr::online
