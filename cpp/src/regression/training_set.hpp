#pragma once

#include <optional>

#include "inputs/scaling.hpp"
#include "models/method.hpp"
#include "neighbors/neighborhood.hpp"
#include "regression/training_rows.hpp"

namespace localdr {

/// Where a block was centred: at `anchor`, a training row, plus the means, in working units.
struct BlockCenter {
  Index anchor = 0;
  Table x_mean;
  Table y_mean;
};

/// Training rows with their working units.
struct TrainingSet {
  TrainingSet(TrainingRows training_rows, bool scale, std::optional<double> half_life = {});
  TrainingSet(Reader& reader, std::optional<double> half_life);
  /// Reads only the scalings, as `write_scalings` wrote them.
  TrainingSet(TrainingRows training_rows, Reader& reader, std::optional<double> half_life = {});
  void write(Writer& writer) const;
  void write_scalings(Writer& writer) const;

  Index inputs() const { return rows.inputs(); }
  Index outputs() const { return rows.outputs(); }

  /// Multiplies kernel weights by the rows' own, for sample weight and age, and makes them sum
  /// to 1.
  void finish_weights(Neighborhood& neighborhood) const;

  /// The named rows, or all of them, with no weights but their own.
  Neighborhood evenly(std::vector<Index> chosen) const;
  Neighborhood all_rows() const;

  /// Copies the rows of positive weight into `block`.
  void gather(const Neighborhood& neighborhood, WeightedBlock& block, BlockCenter& center) const;

  /// One output of `row` less that of `anchor`, in working units.
  double y_offset(Index row, Index anchor, Index output) const {
    return (rows.y(row)[output] - rows.y(anchor)[output]) * y_scaling.factors()(0, output);
  }
  /// a − b for the only output, in working units, cut off where its square would overflow.
  double y_difference(double a, double b) const {
    constexpr double kLargest = 1e100;
    return std::clamp(finite(a - b) * y_scaling.factors()(0, 0), -kLargest, kLargest);
  }
  /// One output of `anchor` plus a working offset, in the original units.
  double y_from(Index anchor, Index output, double offset) const {
    return finite(rows.y(anchor)[output] + offset * y_scaling.units()[output]);
  }

  /// Turns one output's slopes from working units into the original ones.
  void to_original_units(Index output, Row slopes) const;

  /// The squared error of `prediction` for `row`, each output in its standard deviations.
  double squared_error(Index row, const double* prediction) const;

  TrainingRows rows;
  Scaling x_scaling;
  Scaling y_scaling;
  std::optional<double> half_life;
};

}  // namespace localdr
