#pragma once

#include <memory>
#include <vector>

#include "localdr/auto_lwpls.hpp"
#include "regression/error_model.hpp"
#include "regression/extent.hpp"
#include "regression/stack.hpp"

namespace localdr {

/// All that a fitted `AutoLWPLS` holds. The outputs' stacks share one copy of X.
struct AutoLWPLS::State {
  State(const TrainingRows& all_outputs, const AutoOptions& options, const Folds& folds, Job& job);
  /// The progress that fitting will report.
  static Index work(const TrainingRows& rows, const Folds& folds);

  explicit State(Reader& reader);
  void write(Writer& writer) const;

  /// The stack whose lead member is heaviest. It describes the queries.
  const Stack& leading_stack() const;

  TrainingRows rows;
  bool scale = true;
  std::vector<Stack> stacks;
  std::unique_ptr<const TestedRows> tested;
  std::vector<ErrorModel> error_models;
  Extent extent;
  Domain domain;
};

}  // namespace localdr
