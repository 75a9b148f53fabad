#pragma once

#include "regression/screening/inputs.hpp"
#include "regression/stack/view.hpp"

namespace localdr {

/// What the other rows say about one row's reference.
struct Verdict {
  Index row = 0;
  double expected = 0;
  /// The error, as a multiple of the size that was to be expected.
  double surprise = 0;
};

/// Predicts one output's references from the rows that are trusted, each without its own group, by
/// a global and a local PLS model. A reference is as good as the better of the two makes it.
class Judge {
 public:
  /// The view must be prepared for search. The plan is dealt, and covers the rows to be judged.
  Judge(Job& job, const Samples& samples, const View& view, const Holdout& plan,
        const ColumnModel& columns, Index output, const std::vector<Index>& distrusted);

  /// The global model looks at every row, and the local one at those that it doubts.
  std::vector<Verdict> find_surprises(double least) const;
  /// For rows with strange inputs, whose errors no disagreement of the models excuses.
  std::vector<Verdict> judge_strangers(const std::vector<Index>& rows) const;
  /// Whether either model's predictions show which rows these sorted ones are: beyond chance, and
  /// by at least `correlation`. The other rows' values lie around `center`.
  bool foretells(const std::vector<Index>& rows, double center, double correlation) const;
  /// The global model's signed error, in ordinary sizes, with the expected value for a wrong input.
  double surprise_without(const Outlier& reading) const;
  /// The share of its weight that a row keeps, given the uncertainty of its filled inputs.
  double share_after_filling(Index row) const;

  const View& view() const { return view_; }
  double scale() const { return scale_; }

 private:
  Context context() const { return {samples_, view_, trusted_}; }
  void fit_global();
  void choose_local_count();
  double global_prediction(Index row, Table& workspace) const;
  double fill_deviation(Index row, const ConstRow& slopes) const;
  std::vector<Verdict> judge(const std::vector<Index>& rows, bool excuse_disagreement) const;

  Job& job_;
  const Samples& samples_;
  const View& view_;
  const Holdout& plan_;
  const ColumnModel& columns_;
  const Index output_;
  const Targets trusted_;
  std::vector<Index> trusted_rows_;
  // A global model for each fold, and the fold of each row.
  std::vector<LinearFit> global_;
  std::vector<Index> fold_of_row_;
  Index local_count_ = 1;
  // The local model's errors on `trusted_rows_`, and below them the global one's.
  Matrix errors_;
  // The size of ordinary errors, in scaled units.
  double scale_ = 0;
};

/// The share of its weight that a row keeps if filling adds `deviation` to errors of size `scale`.
inline double filled_share(double deviation, double scale) {
  constexpr double kLeastShare = 1e-6;
  return deviation > 0 ? std::max(1 / (1 + std::pow(deviation / scale, 2)), kLeastShare) : 1;
}

/// Judges an output again and again, each time without the rows that were doubtful before.
/// It uses the view in which the errors are least.
/// Returns the last judge's gross errors in `gross`.
std::unique_ptr<Judge> screen_references(Job& job, const Samples& samples,
                                         const std::vector<View>& views, const Holdout& plan,
                                         const ColumnModel& columns, Index output,
                                         std::vector<Verdict>& gross);

}  // namespace localdr
