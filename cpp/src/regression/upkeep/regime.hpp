#pragma once

#include <optional>
#include <vector>

#include "regression/upkeep/tracker.hpp"

namespace localdr {

/// What is needed to judge the scores of one output.
struct ScoreContext {
  const Samples& samples;
  const Targets& targets;
  const ErrorModel& errors;
  /// Null in a model from a version 1 file, which then finds no regimes.
  const ColumnModel* columns;
  /// The rows before this one are those that the model was tuned on.
  Index settled_end;
};

/// Added rows that are off alike, and whose inputs tell them from the settled rows: a new product,
/// say, or another instrument. Their errors correct only rows like them.
class Regime {
 public:
  /// Looks for one among the recent `scores` whose errors lie on one `side`, 1 or −1, of the drift
  /// that `earlier` has tracked. It sets `in_regime` for the scores that belong to it.
  static std::optional<Regime> find(const ScoreContext& context, const Tracker& earlier,
                                    double side, std::vector<Score>& scores);
  Regime(const Record& record, Index cols);
  Record record() const;

  /// Both are from 0 to 1.
  struct Membership {
    /// That the row belongs to the regime.
    double chance;
    /// How much of the correction it gets. It is cautious, so that the settled rows lose nothing.
    double share;
  };
  Membership membership(const ColumnModel& columns, const double* row) const;

  Tracker tracker;
  /// Whether its rows are so like the settled ones that most get less than half of the correction.
  bool is_blurred = false;

 private:
  Regime(Tracker tracker, RowArray direction, double middle, double border)
      : tracker(std::move(tracker)),
        direction_(std::move(direction)),
        middle_(middle),
        border_(border) {}

  // A row's position is its standardised values times the direction. Those of the settled rows have
  // a standard deviation of 1. The chance is a half at the middle, and the share at the border.
  RowArray direction_;
  double middle_;
  double border_;
};

}  // namespace localdr
