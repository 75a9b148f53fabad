#pragma once

#include <optional>
#include <vector>

#include "regression/classes/class_model.hpp"
#include "regression/diagnostics/domain.hpp"
#include "regression/diagnostics/error_model.hpp"
#include "regression/diagnostics/extent.hpp"
#include "regression/screening/cleaning.hpp"
#include "regression/stack/stack.hpp"
#include "regression/upkeep/drift.hpp"
#include "support/validation.hpp"

namespace localdr {

/// The stack for some of the outputs, and what held-out rows showed about it.
struct Predictor {
  explicit Predictor(Stack stack) : stack(std::move(stack)) {}

  Stack stack;
  std::optional<Domain> domain;
  /// Only where intervals were asked for. The stack then has one output.
  std::optional<ErrorModel> errors;
  /// Only with `errors`, once rows have been added.
  std::optional<DriftModel> drift;

  // NOLINTBEGIN(bugprone-unchecked-optional-access): only a model that has them asks
  ErrorModel& held_out() { return errors.value(); }
  const ErrorModel& held_out() const { return errors.value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)
  /// An offset in the original units.
  double in_units(double offset) const {
    return clamp_to_finite(offset * stack.targets().scaling.units()[0]);
  }
  /// The offset at a row that belongs to no regime.
  double bias() const { return drift ? in_units(drift->general().offset()) : 0; }
};

/// Consecutive queries, with their gaps filled. A wrong reading is a gap too.
struct Chunk {
  /// The place of the first among all the queries.
  Index first;
  MatrixView rows;
  /// Each row's missing columns. It is empty if no row has any.
  const std::vector<std::vector<Index>>& gaps;
  /// The wrong readings, which count the rows of the chunk.
  const std::vector<Outlier>& repairs;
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
              std::vector<Predictor> predictors, std::optional<ClassModel> classes);
  explicit FittedModel(const Record& record);
  Record record() const;

  /// Adds screened rows, and gives stored references their weight again. They must suit the views.
  void take_up(const Samples& later, const std::vector<Outlier>& taken_back);
  void keep_newest(std::optional<Index> count);

  /// The calls below take and name the working columns. This hands `call` those of X, and gives the
  /// repairs that it reports the user's columns.
  template <class Call>
  auto on_given_rows(const MatrixView& X, Report* report, Call call) const {
    const Layout& layout = *samples_.layout;
    if (layout.is_identity()) return call(X);
    require_queries(X, layout.given_cols(), "X", Gaps::kAllowed);
    auto result = call(Matrix(X(Eigen::indexing::all, layout.order())));
    for (Index i = 0; report && i < size_of(report->repairs); ++i)
      report->repairs[i].column = layout.order()[report->repairs[i].column];
    return result;
  }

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

  /// For classes, the number of indicators.
  Index outputs() const { return samples_.fitted_outputs(); }
  const std::optional<ClassModel>& classes() const { return classes_; }
  const Extent& extent() const { return extent_; }
  /// Null in a model from a version 1 file.
  const InputModel* inputs() const { return inputs_ ? &*inputs_ : nullptr; }
  const ColumnModel* columns() const { return inputs_ ? &inputs_->columns : nullptr; }
  const Samples& samples() const { return samples_; }
  const std::vector<View>& views() const { return views_; }
  const std::vector<Predictor>& predictors() const { return predictors_; }
  std::vector<Predictor>& predictors() { return predictors_; }
  /// The predictor whose lead is heaviest. It describes the queries.
  const Predictor& leading() const;
  /// The predictor of an output, and the output's place among its targets.
  std::pair<const Predictor&, Index> predictor_of(Index output) const;
  Index member_count() const;

  /// How many rows it was tuned on. The *settled* ones are those of them that are still stored.
  Index rows_derived_from() const { return rows_derived_from_; }
  Index settled_end() const { return samples_.end() - rows_since_; }
  RowFilter settled_rows() const {
    return [end = settled_end()](Index /*query*/, Index row) { return row < end; };
  }

 private:
  void prepare();
  std::vector<Stack*> stacks();
  /// Also marks the rows that filling makes uncertain, and gives them their deviations.
  Outcome evaluate(Job& job, const Predictor& predictor, Chunk& chunk, bool slopes,
                   Matrix& fill_deviations,
                   const std::function<void(Index, const Answer&)>& on_lead = {}) const;
  /// The part of a diagnosis that needs no fit.
  void inspect_rows(Job& job, const Chunk& chunk, Diagnosis& result) const;
  /// Applies what the references since the last tuning have shown.
  void correct(Job& job, const Predictor& predictor, const DriftModel& drift,
               const MatrixView& rows, Outcome& outcome) const;

  Samples samples_;
  std::optional<InputModel> inputs_;
  Vector screen_scales_;
  Outliers mode_;
  bool in_series_;
  std::vector<View> views_;
  std::vector<Predictor> predictors_;
  std::optional<ClassModel> classes_;
  Extent extent_;
  Index rows_derived_from_;
  Index rows_since_ = 0;
};

}  // namespace localdr
