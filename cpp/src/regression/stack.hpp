#pragma once

#include <vector>

#include "regression/diagnosis.hpp"
#include "regression/stack_weights.hpp"

namespace localdr {

/// One output's weighted average of local models and a global one.
class Stack {
 public:
  /// `shared` is made by the first stack of a model, for the others too.
  static Stack fit(TrainingSet set, StackWeights weights,
                   std::shared_ptr<const SharedInputs>& shared);
  /// The rows are not in what a stack writes.
  static Stack read(Reader& reader, TrainingRows rows, std::shared_ptr<const SharedInputs>& shared);
  void write(Writer& writer) const;

  const TrainingSet& set() const { return library_.set(); }
  const StackWeights& weights() const { return weights_; }

  /// Receives a query's row, its prediction, and the members' standard deviation in working units.
  using Consumer = std::function<void(Index, double, double)>;
  /// Reports one unit of progress a query. With `builder`, it also adds up the slopes there.
  void predict(Job& job, const MatrixView& queries, const std::function<Consumer()>& make_consumer,
               DiagnosisBuilder* builder = nullptr) const;

  /// The heaviest local member at its heaviest count, or a usual one if none has weight.
  Member lead() const;
  double lead_weight() const;
  /// The lead's limits, from the folds: leaving out one row would keep its replicates.
  Domain held_out_domain(Job& job, const Folds& folds) const;
  Library library_of(const Member& member) const { return library_.in_metric(member.metric); }
  Fallback fallback() const { return {set(), &global_, weights_.trust}; }

 private:
  class Worker;

  /// Null if no local member has weight.
  const Member* heaviest_member() const;

  Stack(TrainingSet set, StackWeights weights, LinearFit global, MetricMaps maps,
        std::shared_ptr<const SharedInputs> shared);

  StackWeights weights_;
  LinearFit global_;
  MetricMaps maps_;
  StackLibrary library_;
};

}  // namespace localdr
