#include "regression/engine/scaled_rows.hpp"

#include <cmath>
#include <utility>

namespace localdr {

ScaledRows::ScaledRows(const TrainingSet& set, std::vector<Index> numbers)
    : numbers(std::move(numbers)), values(size_of(this->numbers), set.inputs()) {
  RowArray reach = RowArray::Zero(values.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    set.x_scaling.apply(set.x.row(this->numbers[i]), values.data(i));
    squared_lengths.push_back(squared_norm(values.data(i), values.cols()));
    reach = reach.max(values.row(i).abs());
  }
  const RowArray anchor = set.x_scaling.origin().row().abs();
  const RowArray variances = reach.square();
  RowArray rounding(values.cols());
  set.x_scaling.rounding(anchor.data(), reach.data(), variances.data(), rounding.data());
  largest_rounding = std::sqrt(rounding.square().sum());
}

void ScaledRows::pack() {
  constexpr Index kMostPackedValues = 6'000'000;  // 48 MB
  if (values.rows() * values.stride() > kMostPackedValues) return;
  packed = PackedPoints(values.cols());
  for (Index i = 0; i < values.rows(); ++i) packed.append(values.data(i));
}

}  // namespace localdr
