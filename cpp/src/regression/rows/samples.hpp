#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "inputs/column_model.hpp"
#include "inputs/layout.hpp"
#include "io/record.hpp"
#include "localdr/lazy_classifier.hpp"
#include "regression/rows/row_store.hpp"

namespace localdr {

/// The model's own copy of the training rows, in the original units, and what screening made of
/// them. Rows of weight 0, or without any reference, are left out. A moving window retires old rows
/// without renumbering the others. Each list has an entry for each row.
struct Samples {
  static constexpr Index kNoLabel = kNoGroup;

  /// Checks the arguments, in which NaN is a missing value. `given_groups` may be empty.
  Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
          const IndexVector& given_groups = {});
  static Samples of_classes(const MatrixView& X, const ClassView& classes,
                            const VectorView& sample_weight, const IndexVector& given_groups);
  /// `classes` is the number of them, or 0 for quantities.
  Samples(const Record& record, Index classes);
  Record record() const;

  /// Checks rows that are to follow these, and gives them this layout. All may be left out.
  Samples later(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
                const IndexVector& given_groups) const;
  Samples later_classes(const MatrixView& X, const ClassView& y, const VectorView& sample_weight,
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
  /// Sets the `expected` value of each wrong reading to its present filling.
  void expect_fillings();

  bool is_gap(Index row, Index column) const {
    return std::binary_search(gaps[row].begin(), gaps[row].end(), column);
  }
  /// A row's inputs with NaN in its gaps.
  RowArray with_gaps(Index row) const;
  /// The inputs of some rows, in rising order, with the wrong readings put back.
  Matrix as_given(const std::vector<Index>& rows) const;
  /// Writes those readings over `values`.
  void put_back_readings(const std::vector<Index>& rows, Matrix& values) const;
  /// What has been added to a row's references, or 0 where they are missing.
  RowArray corrections(Index row) const;
  Index class_of(Index row) const { return static_cast<Index>(*y.row(row)); }

  Index inputs() const { return x.cols(); }
  Index outputs() const { return y.cols(); }
  Index fitted_outputs() const { return classes > 0 ? indicators : outputs(); }
  /// The live rows are numbered from `first` to before `end()`.
  Index end() const { return x.rows(); }
  Index size() const { return end() - first; }
  /// The place in store of a row that `arrivals` holds.
  Index row_of(Index arrival) const;

  /// `x` has the working columns, and NaN only until its gaps are filled. `y` keeps its gaps.
  RowStore x;
  RowStore y;
  /// The references as they were given. `y` differs once it has been brought to the present level
  /// of a drift.
  RowStore given_y;
  /// The columns of `x` that were missing or wrong, in rising order.
  std::vector<std::vector<Index>> gaps;
  std::vector<double> weights;
  /// The same, but 0 for a row that is wrong as a whole or has no reference left.
  std::vector<double> input_weights;
  /// How much of its weight a row keeps for each output: none if the value is missing or was set
  /// aside, and less than all if filled inputs make it uncertain.
  RowStore shares;
  /// The screen's held-out prediction of each reference. Where there is none, it is the reference
  /// itself, or 0 if that is missing.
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
  std::shared_ptr<const Layout> layout;
  /// The columns that the layout ignores, as they were given.
  RowStore ignored;
  /// With classes, `y` is the number of each row's. Fits see an indicator for each of the last
  /// `indicators` classes.
  Index classes = 0;
  Index indicators = 0;

 private:
  Samples(std::shared_ptr<const Layout> layout, Index outputs, Index capacity);
  void read_classes(Index count, bool are_indicators);
  void append_row(const Samples& other, Index row);
  void take(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
            const IndexVector& given_groups);
};

}  // namespace localdr
