#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/blend.hpp"
#include "online/dwell.hpp"
#include "online/field_solver.hpp"
#include "online/metric_learner.hpp"
#include "online/recycler.hpp"
#include "online/screen.hpp"
#include "online/startup.hpp"

namespace localdr::online {

/// One step of learning, composed from the other pieces. It takes checked samples.
class Learner {
 public:
  /// Sets no fields aside: see `reserve`.
  Learner(Index inputs, Index outputs, const OnlineOptions& options, const Parts& parts = {});

  /// Sets aside room for this many fields, or for `max_fields` if that is less.
  void reserve(Index fields);
  /// Returns the prediction made before learning, which lasts until the next call.
  const Vector& update(const SampleView& x, const SampleView& y);

  const Model& model() const { return model_; }
  const OnlineOptions& options() const { return options_; }
  Index samples_seen() const { return samples_seen_; }

  Record record() const;
  void restore(const Record& record);

 private:
  /// The stalest fields that a sample has met, stalest first.
  struct SolveQueue {
    struct Entry {
      Index field = Nearest::kNoField;
      int level = 0;
      double staleness = kStaleShare;
    };
    void offer(Entry entry);
    std::array<Entry, kSolvesPerSample> entries;
  };

  void start(const SampleView& x);
  void learn(const Blend& blend, bool apart);
  PerLevel<double> level_weights(const Blend& blend, double credence);
  SolveQueue teach_fields(const Blend& blend, const PerLevel<double>& weights, bool apart);
  void solve_and_grow(const Blend& blend, const SolveQueue& queue);
  void solve(Index field, int level);
  bool needs_field(const Blend& blend, int level) const;
  void grow(const Blend& blend, int level);
  void spawn(Index field, int level, const ConstRow& x, const ConstRow& variance);

  ConstRow target() const { return target_.row(); }

  OnlineOptions options_;
  Model model_;
  Index samples_seen_ = 0;
  Startup startup_;
  Screen screen_;
  Dwell dwell_;
  MetricLearner metric_;
  Recycler recycler_;

  FieldSolver solver_;
  Table target_;
  /// Row l is what the levels above l predict.
  Table coarse_;
  /// The slopes of the levels above the one in hand.
  Table prior_;
  Vector prediction_;
};

}  // namespace localdr::online
