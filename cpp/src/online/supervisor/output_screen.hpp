#pragma once

#include "online/learner/model.hpp"
#include "online/supervisor/event_test.hpp"
#include "online/supervisor/steps.hpp"
#include "online/supervisor/tail.hpp"

namespace localdr::online {

/// Holds back an output that leaps far from its prediction, unless it has company in that place.
/// Whether it has company in time is for the `ChangeTest`.
class OutputScreen {
 public:
  enum class Verdict {
    kOrdinary,
    kEvent,  // wild but real, or it follows on from such a reading
    kWild,
    kCode,  // an absurd value that repeats exactly, such as -9999
  };

  OutputScreen(Index inputs, Index outputs)
      : steps_(outputs), last_wild_(1, outputs), tail_(outputs), event_test_(inputs, outputs) {}

  void start(const ConstRow& y);
  /// Call it with each sample, its place in the stream and the news in it.
  Verdict judge(const Model& model, const ConstRow& x, const ConstRow& y, const Estimate& estimate,
                Index number, double news);

  void archive(Archive& archive);

 private:
  Verdict judge_wild(const Model& model, const ConstRow& x, const ConstRow& y,
                     const ConstRow& errors, const ConstRow& sizes);

  /// Of the readings that were let through.
  Steps steps_;
  Table last_wild_;
  Tail tail_;
  Verdict last_ = Verdict::kOrdinary;
  EventTest event_test_;
};

}  // namespace localdr::online
