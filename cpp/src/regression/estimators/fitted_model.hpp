#pragma once

#include <optional>
#include <vector>

#include "regression/diagnostics/domain.hpp"
#include "regression/diagnostics/error_model.hpp"
#include "regression/diagnostics/extent.hpp"
#include "regression/diagnostics/tracker.hpp"
#include "regression/screening/cleaning.hpp"
#include "regression/stack/stack.hpp"

namespace localdr {

/// The stack for some of the outputs, and what held-out rows showed about it.
struct Predictor {
  Stack stack;
  std::optional<Domain> domain;
  /// Only where intervals were asked for. The stack then has one output.
  std::optional<ErrorModel> errors;
  /// Only with `errors`, once rows have been added.
  std::optional<Tracker> tracker;

  /// The offset that its predictions include, in the original units.
  double bias() const {
    return tracker ? clamp_to_finite(tracker->offset() * stack.targets().scaling.units()[0]) : 0;
  }
};

/// Consecutive queries, with their gaps filled. A wrong reading is a gap too.
struct Chunk {
  /// The place of the first among all the queries.
  Index first;
  MatrixView rows;
  /// Each row's missing columns. It is empty if no row has any.
  const std::vector<std::vector<Index>>& gaps;
  /// Whether filling adds much more uncertainty to a row's prediction than the model's own error.
  BoolVector uncertain;
  /// Whether some prediction of a row was held back.
  BoolVector held_back;
};

/// What every lazy estimator holds after `fit`:
///
///     raw row → gaps filled → views → members → weighted average → interval, domain
///
/// Any number of threads may call the const members at once.
class FittedModel {
 public:
  /// Each output belongs to one predictor. The first view is of the raw columns.
  FittedModel(Samples samples, Cleaned cleaned, std::vector<View> views,
              std::vector<Predictor> predictors);
  explicit FittedModel(const Record& record);
  Record record() const;

  /// Whether rows can be added, and references taken back, without deriving everything again.
  bool can_append(const Samples& later, const std::vector<Outlier>& taken_back,
                  std::optional<Index> max_samples) const;
  /// Whether it is time for that anyway, after so many more rows.
  bool is_due(Index rows, std::optional<Index> max_samples) const;
  void append(const Samples& later, const std::vector<Outlier>& taken_back,
              std::optional<Index> max_samples, const Execution& execution);
  /// Where the added rows show a drift that no input explains, it corrects the references in `all`
  /// to the present level. Returns that level for each output that it corrected, in scaled units.
  std::vector<std::optional<double>> level_references(Samples& all,
                                                      const Execution& execution) const;
  /// Takes over what an earlier model of the same stream had tracked.
  void go_on_from(const FittedModel& earlier, const std::vector<std::optional<double>>& levels);

  /// `fill_deviations` receives the uncertainty that missing inputs add to each prediction.
  Matrix predict(const MatrixView& X, const Execution& execution, Report* report,
                 Matrix* fill_deviations = nullptr) const;
  Intervals predict_interval(const MatrixView& X, double coverage, const Execution& execution,
                             Report* report) const;
  /// The leads' bare predictions with 1 to `components` components.
  Matrix predict_path(const MatrixView& X, Index components, const Execution& execution,
                      Report* report) const;
  Diagnosis diagnose(const MatrixView& X, const Execution& execution) const;
  LocalModel local_model(const VectorView& x, const Execution& execution) const;
  Neighbors kneighbors(const MatrixView& X, const Execution& execution) const;
  Review review(const Execution& execution) const;

  /// Checks X, and calls `visit` with each chunk of it. `passes` is the progress to expect for a
  /// row.
  void for_each_chunk(const MatrixView& X, const Execution& execution, Index passes, Report* report,
                      const std::function<void(Job&, Chunk&)>& visit) const;
  /// Sets `chunk.uncertain`, for a caller that does not use the stacks' predictions.
  void mark_uncertain(Job& job, Chunk& chunk) const;
  Context lead_context(const Predictor& predictor) const;
  /// The size of an output's ordinary errors, or 0 if it is not known.
  double error_scale(Index output) const;
  /// The same for the screen's own predictions at the last tuning.
  double screen_scale(Index output) const { return screen_scales_[output]; }
  /// The standard deviation of an output.
  double spread(Index output) const;
  bool screens() const { return inputs_ && mode_ == Outliers::kAuto; }

  const Extent& extent() const { return extent_; }
  /// Null in a model from a version 1 file.
  const InputModel* inputs() const { return inputs_ ? &*inputs_ : nullptr; }
  const Samples& samples() const { return samples_; }
  const std::vector<View>& views() const { return views_; }
  const std::vector<Predictor>& predictors() const { return predictors_; }
  /// The predictor whose lead is heaviest. It describes the queries.
  const Predictor& leading() const;

 private:
  /// The predictor of an output, and the output's place among its targets.
  std::pair<const Predictor&, Index> predictor_of(Index output) const;
  void prepare();
  void keep_score(Job& job, Predictor& predictor, Index first_row);
  /// Also marks the rows that filling makes uncertain, and gives them their deviations.
  Outcome evaluate(Job& job, const Predictor& predictor, Chunk& chunk, bool slopes,
                   Matrix& fill_deviations,
                   const std::function<void(Index, const Answer&)>& on_lead = {}) const;
  /// Admits the rows that the model was tuned on.
  RowFilter settled_rows() const;
  Index member_count() const;

  Samples samples_;
  std::optional<InputModel> inputs_;
  Vector screen_scales_;
  Outliers mode_;
  bool in_series_;
  std::vector<View> views_;
  std::vector<Predictor> predictors_;
  Extent extent_;
  Index rows_derived_from_;
  Index rows_since_ = 0;
};

}  // namespace localdr
