#pragma once

#include <optional>
#include <vector>

#include "regression/diagnostics/domain.hpp"
#include "regression/diagnostics/error_model.hpp"
#include "regression/diagnostics/extent.hpp"
#include "regression/stack/stack.hpp"

namespace localdr {

/// The stack for some of the outputs, and what held-out rows showed about it.
struct Predictor {
  Stack stack;
  std::optional<Domain> domain;
  /// Only where intervals were asked for. The stack then has one output.
  std::optional<ErrorModel> errors;
};

/// What every lazy estimator holds after `fit`:
///
///     raw row → views → members → weighted average → interval, domain
///
/// Any number of threads may call the const members at once.
class FittedModel {
 public:
  /// Each output belongs to one predictor.
  FittedModel(Samples samples, std::vector<View> views, std::vector<Predictor> predictors);
  explicit FittedModel(const Record& record);
  Record record() const;

  /// Whether `later` can be added without deriving everything again.
  bool can_append(const Samples& later) const;
  void append(const Samples& later, std::optional<Index> max_samples);

  Matrix predict(const MatrixView& X, const Execution& execution, Report* report) const;
  Intervals predict_interval(const MatrixView& X, double coverage, const Execution& execution,
                             Report* report) const;
  /// The leads' bare predictions with 1 to `components` components.
  Matrix predict_path(const MatrixView& X, Index components, const Execution& execution,
                      Report* report) const;
  Diagnosis diagnose(const MatrixView& X, const Execution& execution) const;
  LocalModel local_model(const VectorView& x, const Execution& execution) const;
  Neighbors kneighbors(const MatrixView& X, const Execution& execution) const;

  const Samples& samples() const { return samples_; }
  const std::vector<View>& views() const { return views_; }
  const std::vector<Predictor>& predictors() const { return predictors_; }
  /// The predictor whose lead is heaviest. It describes the queries.
  const Predictor& leading() const;

 private:
  void prepare();
  Context lead_context(const Predictor& predictor) const;
  /// Checks X, and calls `visit` with the job, the first row and the rows of each chunk of it.
  /// `passes` is the progress to expect for each row.
  void for_each_chunk(const MatrixView& X, const Execution& execution, Index passes, Report* report,
                      const std::function<void(Job&, Index, const MatrixView&)>& visit) const;
  Index member_count() const;

  Samples samples_;
  std::vector<View> views_;
  std::vector<Predictor> predictors_;
  Extent extent_;
  Index rows_derived_from_;
  Index rows_since_ = 0;
};

/// The model behind an estimator, which must have been fitted.
const FittedModel& require_fitted(const std::shared_ptr<FittedModel>& model);

}  // namespace localdr
