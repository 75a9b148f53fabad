#pragma once

#include <optional>
#include <vector>

#include "inputs/scaling.hpp"
#include "neighbors/neighborhood.hpp"
#include "regression/rows/samples.hpp"

namespace localdr {

/// The outputs that are fitted together, and how much each stored row counts for them. A row of
/// weight 0 is absent: that is how rows are retired and held out without copying their inputs.
class Targets {
 public:
  /// In scaled units. Its square is still finite.
  static constexpr double kLargestDifference = 1e100;
  /// Far too small a share to affect a fit, and large enough that products with it do not
  /// underflow.
  static constexpr double kNegligibleWeight = 1e-100;

  /// The outputs must have the same shares.
  Targets(const Samples& samples, std::vector<Index> columns, bool scale,
          std::optional<double> half_life = {});
  /// One output, scaled as if only these rows had it.
  static Targets of_rows(const Samples& samples, Index output, const std::vector<Index>& rows);
  /// No outputs and all rows, for a search alone.
  explicit Targets(const Samples& samples)
      : weights_(samples.end(), 1.0), present_count_(samples.end()) {}
  Targets(const Record& record, const Samples& samples);
  Record record() const;

  /// Takes up the rows that `samples` has gained, and leaves out those that it has retired.
  void follow(const Samples& samples);
  /// Reads one row and its share again.
  void take_up(const Samples& samples, Index row);
  /// Whether `later` rows have the same shares in all these outputs, and suit their scaling.
  bool suits(const Samples& later) const;
  /// A copy in which all other rows are absent.
  Targets only(const std::vector<Index>& rows) const;

  Index outputs() const { return size_of(columns); }
  /// Whether the outputs are the indicators of classes. `y` then holds each row's class.
  bool are_classes() const { return first_class_ >= 0; }
  Index class_of(Index row) const { return static_cast<Index>(*y.row(row)); }
  /// The present rows of each class.
  const RowArray& class_counts() const { return class_counts_; }
  double value(Index row, Index output) const {
    if (!are_classes()) return y.row(row)[output];
    return class_of(row) == first_class_ + output ? 1 : 0;
  }
  bool present(Index row) const { return weights_[row] > 0; }
  bool all_present() const { return present_count_ == size_of(weights_); }
  std::vector<Index> present_rows() const;
  Index present_count() const { return present_count_; }
  double weight(Index row) const { return weights_[row]; }
  /// Under a half-life, the age in rows at which a row is as good as forgotten.
  std::optional<Index> memory() const;

  /// Multiplies kernel weights by the rows' own, for sample weight and age, and makes them sum
  /// to 1.
  void finish_weights(Neighborhood& neighborhood) const;
  /// The named rows with no weights but their own.
  Neighborhood evenly(std::vector<Index> rows) const;

  /// One output of `row` less that of `anchor`, in scaled units.
  double offset(Index row, Index anchor, Index output) const {
    return (value(row, output) - value(anchor, output)) * scaling.factors()(0, output);
  }
  /// One output of `anchor` plus an offset in scaled units.
  double value_at(Index anchor, Index output, double offset) const {
    return clamp_to_finite(value(anchor, output) + offset * scaling.units()[output]);
  }
  /// a − b in scaled units, cut off where its square would overflow.
  double difference(double a, double b, Index output = 0) const {
    return std::clamp(clamp_to_finite(a - b) * scaling.factors()(0, output), -kLargestDifference,
                      kLargestDifference);
  }

  /// Which of the samples' outputs these are.
  std::vector<Index> columns;
  RowStore y;
  Scaling scaling;

 private:
  void count(Index row, Index change);

  // The class of the first indicator.
  Index first_class_ = -1;
  RowArray class_counts_;
  std::vector<double> weights_;
  std::optional<double> half_life_;
  Index retired_ = 0;
  bool equal_weights_ = true;
  Index present_count_ = 0;
};

/// The sets of outputs that have the same share in every row, and so can be fitted together.
std::vector<std::vector<Index>> joint_outputs(const Samples& samples);

}  // namespace localdr
