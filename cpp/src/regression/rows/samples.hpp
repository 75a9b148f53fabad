#pragma once

#include <optional>
#include <vector>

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
  /// Opens the gaps again, and takes back all that was set aside.
  void restore();
  /// Sets a value aside. The outlier names its row by its place in store.
  void set_aside(Outlier outlier);
  /// Gives a row its full weight again, but leaves the list of outliers to the caller.
  void take_back(Index row);

  /// Takes a row back for good, with all that was set aside of it.
  void pardon(Index row);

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
  /// The columns of `x` that were missing.
  std::vector<std::vector<Index>> gaps;
  std::vector<double> weights;
  /// The same, but 0 where the inputs were set aside.
  std::vector<double> input_weights;
  /// How much of its weight a row keeps for each output: none if the value is missing or was set
  /// aside, and less than all if filled inputs make it uncertain.
  RowStore shares;
  /// 1 where rows that arrived beside it vouched for a surprising row, which then stays for good.
  std::vector<Index> believed;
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
  /// How much the last few rows surprised the model as they came, for `Intake`.
  Matrix recent_surprises;

 private:
  Samples(Index inputs, Index outputs, Index capacity);
  void take(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
            const IndexVector& given_groups);
};

}  // namespace localdr
