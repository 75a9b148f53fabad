#pragma once

#include <set>

#include "regression/estimators/fitted_model.hpp"

namespace localdr {

/// Rows on their way into a fitted model: their gaps filled, and their gross errors set aside.
/// The model predicts each before it has learnt it. A surprise is believed if the rows that arrived
/// beside it, or its neighbours among the stored rows, bear it out.
class Intake {
 public:
  /// `model` must outlive it, and is not changed.
  Intake(const FittedModel& model, Samples later, Outliers mode, const Execution& execution);

  const Samples& rows() const { return later_; }
  /// False if they are too many to judge one by one, or have gaps that the model cannot fill.
  bool is_judged() const { return judged_; }
  /// Stored rows that were set aside, and that these rows bear out. They are counted as given.
  const std::vector<Index>& pardoned() const { return pardoned_; }
  /// The outputs in which a shift that was believed has passed within a few rows, and may have
  /// been a run of mistakes. What was tracked from those rows is void.
  const std::set<Index>& misled_outputs() const { return misled_outputs_; }
  /// Whether all rows must be screened again: after such a run, or a long one of wrong inputs.
  bool needs_a_closer_look() const;
  /// For how many more rows a tuning had better wait, since a shift has begun that may yet pass.
  Index rows_to_wait() const;
  /// The stored rows and these, to derive a model from.
  Samples all_rows(std::optional<Index> max_samples) const;

 private:
  Matrix measure_surprises(const Matrix& predictions, const Matrix& fill_deviations);
  /// The rows and the number of the one at a place in `surprises_`.
  std::pair<const Samples&, Index> row_at(Index place) const;
  /// Its label if only a few rows near that place have it, as the scans of one sample do.
  Index sample_at(Index place) const;
  double borne_out_in_time(Index place, Index column) const;
  bool borne_out_nearby(Index row, Index output, const Execution& execution) const;
  void judge_row(Index row, const Matrix& predictions, const Execution& execution);
  void pardon_earlier_rows();
  void find_passing_shift(const Execution& execution);

  const FittedModel& model_;
  Samples later_;
  bool judged_ = false;
  // A row for each of the newest stored rows and then for each later one. It has a column for each
  // output and one for the inputs: signed errors, as multiples of the ordinary size.
  Matrix surprises_;
  Index recent_ = 0;
  std::vector<Departure> departures_;
  std::vector<Index> pardoned_;
  // Believed rows that no longer are, counted back from the newest, which is 1.
  std::vector<Index> disowned_;
  std::set<Index> misled_outputs_;
};

}  // namespace localdr
