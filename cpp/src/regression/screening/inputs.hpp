#pragma once

#include "inputs/column_model.hpp"
#include "regression/holdout/plan.hpp"
#include "support/job.hpp"

namespace localdr {

/// The value in a row that the others contradict most.
struct Departure {
  /// Few real samples depart this far, and none in the benchmarks' spectra that far.
  static constexpr double kSuspicious = 15;
  static constexpr double kWild = 100;

  Index row = 0;
  Index column = 0;
  /// Signed, as a multiple of the departure that nine in ten held-out rows stay within.
  double size = 0;
  double expected = 0;
  /// Whether it is wild, in a column that the others determine. No real sample is like that.
  bool is_spike = false;

  Outlier outlier(const Samples& samples) const {
    return {row, Outlier::Reason::kInputs, column, samples.x.row(row)[column], expected};
  }
};

/// What a fitted model knows of its raw inputs.
struct InputModel {
  static InputModel from(const Record& record, Index cols);
  Record record() const;
  Departure worst_departure(const Samples& samples, Index row, Table& workspace) const;

  /// Whether some value is suspicious, by the departures that `columns.inspect` gave.
  bool contradicts_itself(const Table& departures) const;

  ColumnModel columns;
  /// For each column, the departure that nine in ten held-out rows stay within.
  RowArray usual_departures;
  /// Of the squared Mahalanobis distance.
  double distance_limit = 0;
};

/// Fitted to those of `rows` whose inputs have not been set aside, without their fillings.
ColumnModel fit_columns(const Samples& samples, const std::vector<Index>& rows);

/// Models of the columns that each do without one fold of a plan.
class HeldOutColumns {
 public:
  /// `wary` models also do without the rows that look unusual.
  HeldOutColumns(Job& job, const Samples& samples, const Holdout& plan, bool wary);

  /// Completes a model of all rows with what held-out rows show to be usual.
  InputModel calibrated(ColumnModel columns) const {
    return {std::move(columns), usual_departures_, distance_limit_};
  }
  /// Looks at every row, for those whose inputs stand apart from all the others'.
  std::vector<Departure> find_suspects(Job& job, const Holdout& plan) const;

 private:
  const Samples& samples_;
  FoldList folds_;
  std::vector<std::optional<InputModel>> models_;
  RowArray usual_departures_;
  double distance_limit_ = 0;
};

}  // namespace localdr
