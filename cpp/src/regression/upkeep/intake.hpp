#pragma once

#include "regression/estimators/fitted_model.hpp"
#include "regression/screening/company.hpp"

namespace localdr {

/// Rows on their way into a fitted model, and what the screen makes of them. Their readings are
/// screened as a query's are. The model predicts their references before it has learnt any of them.
class Intake {
 public:
  /// `model` must outlive it, and is not changed.
  Intake(const FittedModel& model, Samples later, const Execution& execution);

  const Samples& rows() const { return later_; }
  /// False if they have gaps that the model cannot fill.
  bool is_complete() const { return is_complete_; }
  /// Stored references that were set aside, and now have company.
  const std::vector<Outlier>& taken_back() const { return taken_back_; }
  /// Whether so many rows in succession had wrong inputs that all rows must be screened again.
  bool has_run_of_wrong_inputs() const;

 private:
  void set_aside_inputs(const std::vector<Outlier>& repairs);
  std::vector<Suspect> find_suspects(Index output, const Matrix& predictions,
                                     const Matrix& fill_deviations);
  void judge_references(std::vector<Suspect> suspects);

  const FittedModel& model_;
  Samples later_;
  bool is_complete_ = false;
  std::vector<Outlier> taken_back_;
};

}  // namespace localdr
