#pragma once

#include <optional>
#include <vector>

#include "io/record.hpp"
#include "regression/rows/row_store.hpp"

namespace localdr {

/// The model's own copy of the training rows, in the original units. Rows of weight 0 are left
/// out. A moving window retires old rows without renumbering the others.
struct Samples {
  /// Checks the arguments. `groups` is empty, or has any number for each row.
  Samples(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight,
          const IndexVector& given_groups = {});
  explicit Samples(const Record& record);
  Record record() const;

  /// Checks rows that are to follow these. All of them may have weight 0.
  Samples later(const MatrixView& X, const MatrixView& Y, const VectorView& sample_weight) const;
  /// Adds rows that arrived after these.
  void append(const Samples& later);
  /// Retires all but the newest `count`.
  void keep_newest(std::optional<Index> count);
  /// A copy without the retired rows.
  Samples live() const;

  Index inputs() const { return x.cols(); }
  Index outputs() const { return y.cols(); }
  /// The live rows are numbered from `first` to before `end()`.
  Index end() const { return x.rows(); }
  Index size() const { return end() - first; }

  RowStore x;
  RowStore y;
  std::vector<double> weights;
  /// Rows with equal numbers are held out together.
  std::vector<Index> groups;
  /// Each row's place among all the `given` rows, those of weight 0 too.
  std::vector<Index> arrivals;
  Index given = 0;
  Index first = 0;

 private:
  Samples(Index inputs, Index outputs, Index capacity);
};

}  // namespace localdr
