#pragma once

#include "online/learner/blend.hpp"
#include "online/learner/field_solver.hpp"
#include "online/learner/metric_learner.hpp"
#include "online/learner/recycler.hpp"

namespace localdr::online {

/// How a sample is to be learned.
struct Terms {
  double weight = 1;
  /// The share of that weight which counts at the coarsest levels, and the least share for the
  /// finest level that reaches the sample.
  double news = 1;
  double least_news = 0;
  /// The time that passes, in samples, for forgetting.
  double duration = 1;
  /// Whether fields may be solved and started. Their moments take in the sample in any case.
  bool adapt = true;
  /// Whether settled fields may be solved too.
  bool revise = true;
  /// Whether its input is wild, so that only fields out there may learn it.
  bool apart = false;
  /// Whether it lies on a path. If not, a field that it starts is settled at once.
  bool continuous = false;
};

/// Fits a model to whatever samples it is given, in the context that it is told. It judges none.
class Learner {
 public:
  /// Sets no fields aside: see `reserve`.
  Learner(Index inputs, Index outputs, const OnlineOptions& options);

  /// Sets aside room for this many fields, or for `max_fields` if that is less.
  void reserve(Index fields);
  /// Forgets everything, and begins with this sample.
  void start(const SampleView& x, const ConstRow& y, double weight);

  /// Refines a new blend of the current context. The estimate lasts until the next call.
  const Estimates& predict(Query& query, Blend& blend);
  /// Learns the outputs at the point that was predicted last.
  void learn(const Query& query, const Blend& blend, const ConstRow& y, const Terms& terms);

  /// False if all fields are roots.
  bool has_room_for_context() const { return place_for_root().has_value(); }
  /// Begins a context with this sample, and makes it the current one. It learns what `parent`
  /// leaves unexplained, or the outputs if that is kNoContext. It may replace any but `spared`.
  void open_context(Query& query, const ConstRow& y, double weight, int parent, int spared,
                    const ConstRow& least_spread);
  /// Makes an older context the current one, and keeps or gives up the one that it leaves.
  void return_to(int context, bool keep);

  const Model& model() const { return model_; }

  void archive(Archive& archive);

 private:
  /// The sample in hand. Its target is the outputs, less the prediction of the context's parent.
  struct Sample : Terms {
    const Query& query;
    const Blend& blend;
    ConstRow target;
  };
  struct StaleField {
    Index field = kNoField;
    int level = 0;
    /// The share of its weight that has come since its last solve.
    double staleness = kStaleShare;
  };

  void add_to_fields(const Sample& sample);
  void queue(StaleField entry);
  void solve_and_grow(const Sample& sample);
  void solve(const Sample& sample, Index field, int level);
  void grow(const Sample& sample, int level);
  void widen();
  void start_root(const ConstRow& x, const ConstRow& target, double weight);
  void enter(Index field, int level);
  std::optional<Index> free_place() const;
  std::optional<Index> place_for_root() const;

  Index max_fields_;
  /// The half-lives that pass with a sample of weight 1.
  double clock_rate_;
  Model model_;
  Index samples_ = 0;
  MetricLearner metric_;
  Recycler recycler_;
  FieldSolver solver_;

  // The rest belongs to the sample in hand.
  Estimates estimates_;
  /// What the context's parent predicts.
  Table inherited_;
  /// Row l is what the levels above l predict.
  Table coarse_;
  /// The stalest fields that it met, stalest first.
  std::array<StaleField, kSolvesPerSample> stalest_;
  /// The slopes of the levels above the one that is being solved.
  Table prior_;
};

}  // namespace localdr::online
