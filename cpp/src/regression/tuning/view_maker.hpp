#pragma once

#include <optional>
#include <vector>

#include "regression/stack/view.hpp"
#include "regression/tuning/plan.hpp"

namespace localdr {

/// Makes views for one set of targets, and judges them by the held-out error of global PLS. Where a
/// row has more than one spectrum, or other columns, that error also sets how much each part
/// weighs.
class ViewMaker {
 public:
  /// The arguments must outlive it. With a `scale`, the parts keep the units that it gives them.
  ViewMaker(Job& job, const Samples& samples, std::optional<bool> scale, const Targets& targets,
            const Holdout& plan)
      : job_(job), samples_(samples), scale_(scale), targets_(targets), plan_(plan) {}

  struct Judged {
    View view;
    double error;
    /// The count of components that gave it.
    Index count;
  };
  Judged judge(View view) const;
  /// The view through some steps, with its parts weighed.
  Judged make(std::vector<Step> steps) const;
  /// The same where its error is not needed.
  View view(std::vector<Step> steps) const;

  /// For each working column, whether it belongs to the best spectrum or adds to what that says.
  /// It tries each of the `treatments` on the spectra.
  std::vector<bool> useful_columns(const std::vector<std::vector<Step>>& treatments) const;

 private:
  /// Columns of a view that get one weight: a spectrum, or columns that are scaled one by one.
  struct Part {
    std::vector<Index> columns;
    bool is_spectrum;
  };
  static std::vector<Part> parts_of(const View& view, Index most_others);
  /// Each part's standard deviation is in proportion to its weight.
  static View weighed(const View& view, const std::vector<Part>& parts, const RowArray& weights);
  /// The weights under which the best spectrum stands alone.
  std::pair<Judged, RowArray> best_spectrum(const View& view, const std::vector<Part>& parts) const;
  bool bends_the_errors(const Judged& alone, const Part& part) const;

  Job& job_;
  const Samples& samples_;
  const std::optional<bool> scale_;
  const Targets& targets_;
  const Holdout& plan_;
};

}  // namespace localdr
