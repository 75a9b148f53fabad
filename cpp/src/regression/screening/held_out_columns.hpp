#pragma once

#include "regression/screening/input_model.hpp"
#include "regression/tuning/plan.hpp"
#include "support/job.hpp"

namespace localdr {

/// Fitted to those of `rows` that are in use, without their fillings.
ColumnModel fit_columns(const Samples& samples, const std::vector<Index>& rows);

/// How unusual each row's inputs are to a model that has not seen them.
struct Strangeness {
  /// The largest departure as a multiple of its limit, or NaN for a row that is not tested.
  std::vector<double> departures;
  /// See `InputModel::allowance`.
  std::vector<double> allowances;
};

/// Models of the columns that each do without one fold of a plan, so that every reading has a
/// held-out prediction. The gaps must have been filled.
class HeldOutColumns {
 public:
  /// No model learns from the rows that `unseen` marks. It may be empty.
  HeldOutColumns(Job& job, const Samples& samples, const Holdout& plan,
                 const std::vector<bool>& unseen);

  /// Completes a model of all rows with the limits that the held-out rows show.
  InputModel calibrated(ColumnModel columns) const {
    return {std::move(columns), strictness_, determined_, distance_limit_, usual_distance_};
  }
  /// The model that has not seen a row, or null if the plan does not test it.
  const InputModel* model_for(Index row) const {
    return fold_of_row_[row] < 0 ? nullptr : models_[fold_of_row_[row]].get();
  }
  Strangeness inspect(Job& job, const Samples& samples) const;

 private:
  void set_limits(const Samples& samples, const std::vector<Index>& tested,
                  const Matrix& departures);

  FoldList folds_;
  std::vector<Index> fold_of_row_;
  std::vector<std::unique_ptr<InputModel>> models_;
  RowArray strictness_;
  RowArray determined_;
  double distance_limit_ = 0;
  double usual_distance_ = 0;
};

}  // namespace localdr
