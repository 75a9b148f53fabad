#pragma once

#include "online/learner/metric_learner.hpp"
#include "online/learner/teacher.hpp"

namespace localdr::online {

/// Fits a model to whatever samples it is given, in the context that it is told. It judges none.
class Learner {
 public:
  /// Sets no fields aside: see `reserve`.
  Learner(Index inputs, Index outputs, const OnlineOptions& options);

  /// Sets aside room for this many fields, or for `max_fields` if that is less.
  void reserve(Index fields) { teacher_.reserve(model_, fields); }
  /// Forgets everything, and begins with this sample.
  void start(const SampleView& x, const ConstRow& y, double weight);

  /// Refines a new blend of the current context. The estimate lasts until the next call.
  const Estimates& predict(Query& query, Blend& blend);
  /// Learns the outputs at the point that was predicted last.
  void learn(const Query& query, const Blend& blend, const ConstRow& y, const Terms& terms);

  /// False if all fields are roots.
  bool has_room_for_context() const { return teacher_.has_room_for_root(model_); }
  /// Begins a context with this sample, and makes it the current one. It learns what `parent`
  /// leaves unexplained, or the outputs if that is kNoContext. It may replace any but `spared`.
  void open_context(Query& query, const ConstRow& y, double weight, int parent, int spared,
                    const ConstRow& least_spread);
  /// Makes an older context the current one, and keeps or gives up the one that it leaves.
  void return_to(int context, bool keep);

  const Model& model() const { return model_; }

  Record record() const;
  void restore(const Record& record, Index max_fields);

 private:
  Model model_;
  Index lessons_ = 0;
  MetricLearner metric_;
  Teacher teacher_;

  // These belong to the point that was predicted last.
  Estimates estimates_;
  Table inherited_;
  Table coarse_;
};

}  // namespace localdr::online
