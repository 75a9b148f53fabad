#pragma once

#include "localdr/online_lwpls.hpp"
#include "online/change_watch.hpp"
#include "online/dwell.hpp"
#include "online/glitch_filter.hpp"
#include "online/input_screen.hpp"
#include "online/metric_learner.hpp"
#include "online/startup.hpp"
#include "online/teacher.hpp"
#include "online/trial.hpp"

namespace localdr::online {

/// One step of learning, composed from the other pieces. It takes checked samples, and decides
/// whether each is learned, and in which context.
class Learner {
 public:
  /// Sets no fields aside: see `reserve`.
  Learner(Index inputs, Index outputs, const OnlineOptions& options);

  /// Sets aside room for this many fields, or for `max_fields` if that is less.
  void reserve(Index fields) { teacher_.reserve(model_, fields); }
  /// Returns the prediction made before learning, which lasts until the next call.
  const Vector& update(const SampleView& x, const SampleView& y, double weight);

  const Model& model() const { return model_; }
  const OnlineOptions& options() const { return options_; }
  Index samples_seen() const { return samples_seen_; }
  Index skipped() const { return skipped_; }
  Index changes() const { return changes_; }

  Record record() const;
  void restore(const Record& record);

 private:
  void start(const SampleView& x);
  void predict(Query& query, Blend& blend);
  void take_in(Query& query, const Blend& blend);
  void note_familiarity(const Blend& blend);
  bool answer_alarm(Query& query, bool spike);
  void begin_context(Query& query, int parent, bool seamless);
  bool trial_returns(Query& query);
  void return_to(int context);
  void learn(const Query& query, const Blend& blend, bool apart, bool adapt);

  /// Whether the current context's errors can tell of a further change.
  bool is_settled() const { return model_.confirmed && !trial_.is_fresh(); }
  ConstRow outputs() const { return outputs_.row(); }
  ConstRow target() const { return target_.row(); }
  /// However heavy a sample is, it is one observation of the world.
  double vote() const { return std::min(1.0, weight_); }

  OnlineOptions options_;
  Model model_;
  Index samples_seen_ = 0;
  Index skipped_ = 0;
  Index changes_ = 0;
  /// The samples that the context on trial has learned, which are lost if it is given up.
  Index at_stake_ = 0;
  Startup startup_;
  InputScreen screen_;
  GlitchFilter glitches_;
  ChangeWatch watch_;
  Trial trial_;
  Dwell dwell_;
  MetricLearner metric_;
  Teacher teacher_;

  // These belong to the sample in hand. `Lesson` explains the target and the coarse predictions.
  double weight_ = 0;
  Table outputs_;
  Table target_;
  Table coarse_;
  /// The estimates of the current context and of the believed one, whose mean is the prediction.
  Estimate estimate_;
  Estimate believed_;
  Vector prediction_;
};

}  // namespace localdr::online
