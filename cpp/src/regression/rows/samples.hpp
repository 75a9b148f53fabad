#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "inputs/column_model.hpp"
#include "io/record.hpp"
#include "localdr/diagnostics.hpp"
#include "regression/rows/row_store.hpp"

namespace localdr {

/// The model's own copy of the training rows, in the original units, and what screening made of
/// them. Rows of weight 0, or without any reference, are left out. A moving window retires old rows
/// without renumbering the others. Each list has an entry for each row.
struct Samples {
  static constexpr Index kNoLabel = -Record::kLargest;

  /// Checks the arguments, in which NaN is a missing value. `given_groups` may be empty.
  Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
          const IndexVector& given_groups = {});
  explicit Samples(const Record& record);
  Record record() const;

  /// Checks rows that are to follow these. All of them may be left out.
  Samples later(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                const IndexVector& given_groups) const;
  /// Adds rows that arrived after these.
  void append(const Samples& later);
  /// Retires all but the newest `count`.
  void keep_newest(std::optional<Index> count);
  /// A copy without the retired rows.
  Samples live() const;
  /// The same after `keep_newest`, without a copy if none are retired.
  Samples newest(std::optional<Index> count) &&;
  /// A copy of some rows, in rising order, that does not list their outliers.
  Samples select(const std::vector<Index>& rows) const;

  /// Takes back all that was set aside, and opens the gaps again.
  void restore();
  /// Makes a value a missing one, or takes a whole row out. The outlier names its row by its place
  /// in store.
  void set_aside(Outlier outlier);
  /// Gives a reference in `outliers` its full weight again.
  void take_back(const Outlier& reference);
  /// Fills a row's gaps anew.
  void fill(Index row, const ColumnModel& columns);
  /// Lists the present filling of each wrong reading as what was expected there.
  void expect_fillings();

  bool is_gap(Index row, Index column) const {
    return std::binary_search(gaps[row].begin(), gaps[row].end(), column);
  }
  /// A row's inputs with NaN in its gaps.
  RowArray with_gaps(Index row) const;
  /// The inputs of some rows, in rising order, with their wrong readings and not those fillings.
  Matrix as_given(const std::vector<Index>& rows) const;
  /// If the outputs are the indicators of classes.
  Index class_of(Index row) const;

  Index inputs() const { return x.cols(); }
  Index outputs() const { return y.cols(); }
  /// The live rows are numbered from `first` to before `end()`.
  Index end() const { return x.rows(); }
  Index size() const { return end() - first; }
  /// The place in store of a row that `arrivals` holds.
  Index row_of(Index arrival) const;

  /// `x` has NaN only until its gaps are filled. `y` keeps them.
  RowStore x;
  RowStore y;
  /// What has been added to `y` since it was given, to bring it to the present level of a drift.
  RowStore corrections;
  /// The columns of `x` that were missing or wrong, in rising order.
  std::vector<std::vector<Index>> gaps;
  std::vector<double> weights;
  /// The same, but 0 for a row that is wrong as a whole or has no reference left.
  std::vector<double> input_weights;
  /// How much of its weight a row keeps for each output: none if the value is missing or was set
  /// aside, and less than all if filled inputs make it uncertain.
  RowStore shares;
  /// What the screen predicted for each reference without it, or 0 where that is missing. If it
  /// has not predicted one, it is the reference itself.
  RowStore predictions;
  /// The group that the user named, or kNoLabel.
  std::vector<Index> labels;
  /// Rows with equal numbers are held out together.
  std::vector<Index> groups;
  /// Each row's place among all the `given` rows, those of weight 0 too.
  std::vector<Index> arrivals;
  Index given = 0;
  Index first = 0;
  std::vector<Outlier> outliers;
  /// Empty, or one for each column of `x`.
  Vector wavelengths;

 private:
  Samples(Index inputs, Index outputs, Index capacity);
  void append_row(const Samples& other, Index row);
  void take(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
            const IndexVector& given_groups);
};

}  // namespace localdr
