#pragma once

#include "online/learner/learner.hpp"
#include "online/supervisor/change_test.hpp"
#include "online/supervisor/command.hpp"
#include "online/supervisor/input_screen.hpp"
#include "online/supervisor/news.hpp"
#include "online/supervisor/output_screen.hpp"
#include "online/supervisor/startup.hpp"
#include "online/supervisor/switches.hpp"

namespace localdr::online {

/// Decides what the learner is given, with what weight and in which context, and what to command.
/// It takes checked samples. A reading is *wild* if it is far beyond the stream's: it may be a
/// glitch, or real.
class Supervisor {
 public:
  Supervisor(Index inputs, Index outputs, const OnlineOptions& options);

  void reserve(Index fields) { learner_.reserve(fields); }
  /// Returns the prediction made before learning, which lasts until the next call.
  const Vector& update(const SampleView& x, const SampleView& y, double weight);
  void feedforward(const SampleView& x, SampleOut& out) const {
    command_.compute(model(), steps_, x, out);
  }

  const Model& model() const { return learner_.model(); }
  const OnlineOptions& options() const { return options_; }
  Index samples_seen() const { return samples_seen_; }
  Index skipped() const { return skipped_; }
  Index changes() const { return changes_; }

  void archive(Archive& archive);

 private:
  void start(const SampleView& x, double weight);
  void take_in(Query& query, const Blend& blend, const Estimates& estimates, double weight);
  void switch_context(Query& query, int next, double weight);

  ConstRow outputs() const { return outputs_.row(); }

  OnlineOptions options_;
  Learner learner_;
  Index samples_seen_ = 0;
  Index skipped_ = 0;
  Index changes_ = 0;
  /// Of the inputs.
  Steps steps_;
  Startup startup_;
  InputScreen input_screen_;
  OutputScreen output_screen_;
  News news_;
  Switches switches_;
  ChangeTest change_test_;
  Command command_;

  // These belong to the sample in hand.
  Table outputs_;
  Vector prediction_;
};

}  // namespace localdr::online
