#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "inputs/layout.hpp"
#include "inputs/savitzky_golay.hpp"
#include "inputs/steps.hpp"

namespace localdr {

/// Preprocessing steps, made ready for the working rows of one layout. The workspaces are the
/// caller's, so that threads can share it.
class Recipe {
 public:
  Recipe(std::vector<Step> steps, const Layout& layout);

  const std::vector<Step>& steps() const { return steps_; }
  /// The raw column in whose place each column of the result stands.
  const std::vector<Index>& sources() const { return sources_; }
  Index cols() const { return size_of(sources_); }
  /// Of the result's columns. A row without a spectrum counts as one.
  const std::vector<Span>& spans() const { return spans_; }
  Index channels() const { return longest_spectrum(spans_); }
  /// In words, such as "SNV, derivative 1 (window 7, order 2)".
  const std::string& describe() const { return description_; }

  /// The result lasts until the workspace is used again.
  const double* apply(const double* raw, Table& workspace) const;
  /// Turns slopes along the result's columns into slopes along the raw ones, at a raw row.
  const double* pull_back(const double* raw, const double* slopes, Table& workspace) const;

 private:
  struct Stage {
    Index cols() const { return spans.back().start + spans.back().size; }

    Step step;
    /// Of the columns that it takes.
    std::vector<Span> spans;
    /// One for each spectrum, if the step is a filter.
    std::vector<PolynomialFilter> filters;
    /// If the step selects columns.
    std::vector<Index> kept;
  };

  // These complete the last stage.
  void make_filters(const SavitzkyGolay& step);
  void keep(const std::function<bool(const Span&, Index)>& keeps);
  void keep_given(const std::vector<Index>& columns, const Layout& layout);
  void keep_stretch(const Stretch& stretch, const Layout& layout, std::ostream& words);

  std::vector<Step> steps_;
  std::vector<Stage> stages_;
  std::vector<Span> spans_;
  std::vector<Index> sources_;
  Index raw_cols_;
  std::string description_ = "raw";
};

}  // namespace localdr
