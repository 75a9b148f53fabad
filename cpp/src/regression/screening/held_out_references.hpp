#pragma once

#include "inputs/column_model.hpp"
#include "regression/stack/view.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// Even without noise, errors count as this share of the output's standard deviation.
constexpr double kLeastErrorScale = 1e-3;

/// Predicts each reference of one output without its own group, by a global and a local PLS model.
/// They need only be good enough to tell gross errors, and must be quick. All is in original units.
class HeldOutReferences {
 public:
  /// The better of the two models' predictions of a row, and the error to expect of it there.
  struct Expectation {
    double value;
    double scale;
  };

  /// The view must be prepared for search. The models learn from the `trusted`
  /// rows, which come by rising reference.
  HeldOutReferences(Job& job, const Samples& samples, const View& view, const Holdout& plan,
                    const ColumnModel& columns, Index output, const std::vector<Index>& trusted);

  /// The global model is quick enough for every row, and the local one is for those in doubt.
  double global_prediction(Index row, Table& workspace) const;
  std::vector<Expectation> expect(Job& job, const std::vector<Index>& rows) const;
  /// The standard deviation that a row's filled inputs add to its prediction.
  double fill_deviation(Index row) const;

  const View& view() const { return view_; }
  /// The size of the better model's ordinary errors.
  double scale() const { return scale_; }
  double spread() const { return trusted_.scaling.spreads()[0]; }

 private:
  Context context() const { return {samples_, view_, trusted_}; }
  double error_of(double prediction, Index row) const;
  /// Each chooses its count, and returns the size of its errors on the `tested` rows.
  double fit_global(Job& job, const std::vector<Index>& tested, const std::vector<Index>& counts);
  double try_local(Job& job, const std::vector<Index>& tested, const std::vector<Index>& counts);

  const Samples& samples_;
  const View& view_;
  const Holdout& plan_;
  const ColumnModel& columns_;
  const Targets trusted_;
  // A global model for each fold, and the fold of each row.
  std::vector<LinearFit> global_;
  std::vector<Index> fold_of_row_;
  Index local_count_ = 1;
  double scale_ = 0;
};

}  // namespace localdr
