#pragma once

#include "online/learner/blend.hpp"
#include "online/learner/field_solver.hpp"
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
  /// Whether it lies on a path. If not, a field that it starts has no passage to wait for.
  bool continuous = false;
};

/// One sample, as the fields of the current context are to learn it.
struct Lesson {
  const Query& query;
  /// Fully refined.
  const Blend& blend;
  /// The outputs, less the parent's prediction.
  ConstRow target;
  /// Row l is what the levels above l predict.
  const Table& coarse;
  /// The sample's number among those learned.
  Index number;
  Terms terms;
};

/// Teaches, solves, starts and replaces the fields of the current context.
class Teacher {
 public:
  Teacher(Index inputs, Index outputs, const OnlineOptions& options);

  /// Sets aside room for this many fields, or for `max_fields` if that is less.
  void reserve(Model& model, Index fields);

  /// Adds the sample to the fields near it.
  void teach(Model& model, const Lesson& lesson);
  /// After `teach`: solves the stalest of those fields, and starts new ones where none is near.
  void solve_and_grow(Model& model, const Lesson& lesson);
  /// Call it when the stream has spread by `kLevelGrowth`.
  void widen(Model& model, Index number);

  /// False if all fields are roots.
  bool has_room_for_root(const Model& model) const;
  /// Starts the current context's root, if need be in place of the least useful field.
  void plant_root(Model& model, const ConstRow& x, const ConstRow& target, double weight,
                  Index number);

  Record record(const Model& model) const { return recycler_.record(model.atlas.size()); }
  void restore(const Record& record, const Model& model) {
    recycler_.restore(record, model.atlas.size());
  }

 private:
  struct StaleField {
    Index field = kNoField;
    int level = 0;
    /// The share of its weight that has come since its last solve.
    double staleness = kStaleShare;
  };

  void queue(StaleField entry);
  void solve(Model& model, const Lesson& lesson, Index field, int level);
  void grow(Model& model, const Lesson& lesson, int level);
  std::optional<Index> free_place(const Model& model) const;
  void settle(Model& model, Index field, int level, Index number);

  Index max_fields_;
  /// The half-lives that pass with a sample of weight 1.
  double clock_rate_;
  Recycler recycler_;

  FieldSolver solver_;
  /// The stalest fields that the last sample met, stalest first.
  std::array<StaleField, kSolvesPerSample> stalest_;
  /// The slopes of the levels above the one in hand.
  Table prior_;
};

}  // namespace localdr::online
