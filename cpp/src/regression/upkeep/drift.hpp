#pragma once

#include <vector>

#include "regression/upkeep/regime.hpp"

namespace localdr {

/// What the trackers give for one row, in scaled units.
struct Correction {
  double offset = 0;
  double settled_share = 0;
  /// In place of `ErrorModel::multiple`.
  double multiple = 0;
  /// The variance of the offset, if the row may or may not belong to a regime.
  double variance = 0;
};

/// The scores of one output since its last tuning, and the corrections that follow from them.
/// Errors on familiar samples show drift, and correct all rows. The others form regimes.
class DriftModel {
 public:
  explicit DriftModel(const Tracker& tracker) : earlier_(tracker), general_(tracker) {}
  /// From a predictor's record.
  DriftModel(const Record& record, const Samples& samples, const ColumnModel* columns);
  void save(Record& record) const;

  /// Adds a batch, and judges the recent scores anew. Those of references that are set aside do not
  /// count until they are taken back.
  void add(const std::vector<Score>& batch, const ScoreContext& context);

  const std::vector<Score>& scores() const { return scores_; }
  /// For a row that belongs to no regime.
  const Tracker& general() const { return general_; }
  /// With `errors`, it also gives the multiples for a `coverage`.
  std::vector<Correction> corrections(const MatrixView& rows, const ColumnModel* columns,
                                      const ErrorModel* errors = nullptr,
                                      double coverage = 0) const;
  /// The number of samples in regimes, if one is blurred. Only a new tuning can serve those well.
  double poorly_served() const;
  /// The largest `Tracker::excess` for any row.
  double excess(const ErrorModel& errors) const;

 private:
  std::vector<Score> scores_;
  // The scores before this one are no longer recent. `earlier_` has learnt just those.
  Index first_recent_ = 0;
  Tracker earlier_;
  Tracker general_;
  std::vector<Regime> regimes_;
};

}  // namespace localdr
