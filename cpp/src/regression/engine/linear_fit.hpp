#pragma once

#include "regression/rows/training_set.hpp"

namespace localdr {

/// A linear model in a training set's scaled units.
class LinearFit {
 public:
  LinearFit() = default;
  /// The fit with `count` components.
  LinearFit(const TrainingSet& set, const BlockCenter& center, const LatentModel& model,
            Index count);
  LinearFit(Vector anchor, Vector at_anchor, Table slopes)
      : anchor_(std::move(anchor)), at_anchor_(std::move(at_anchor)), slopes_(std::move(slopes)) {}
  LinearFit(const Record& record, const TrainingSet& set);
  Record record() const;

  /// From and to the original units.
  void predict(const TrainingSet& set, const double* x, double* out, Table& workspace) const;
  /// The same from the workspace that `predict` has left, for this fit or one with its anchor.
  void predict_from_offset(const TrainingSet& set, const Table& offset, double* out) const;
  bool has_anchor_of(const LinearFit& other) const { return anchor_ == other.anchor_; }

  /// One row an output.
  const Table& slopes() const { return slopes_; }

 private:
  // A point and the prediction there, in the original units.
  Vector anchor_;
  Vector at_anchor_;
  Table slopes_;
};

}  // namespace localdr
