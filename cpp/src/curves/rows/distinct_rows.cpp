#include "curves/rows/distinct_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/job.hpp"

namespace localdr::curves {
namespace {

struct KeyedRow {
  double key;
  Index row;
};

// Adds the rows' position along an irrational direction, on which distinct rows rarely tie.
void add_keys(const MatrixView& block, std::vector<KeyedRow>& rows) {
  constexpr double kGoldenRatio = 1.618033988749895;
  RowArray low = block.row(rows[0].row);
  RowArray high = low;
  for (const KeyedRow& entry : rows) {
    low = low.min(block.row(entry.row).array());
    high = high.max(block.row(entry.row).array());
  }
  RowArray direction(block.cols());
  for (Index j = 0; j < block.cols(); ++j) {
    const double share = 0.5 + std::fmod(kGoldenRatio * static_cast<double>(j + 1), 1.0);
    // A constant column must not divide by zero.
    direction[j] = share / std::max(high[j] - low[j], std::numeric_limits<double>::min());
  }
  for (KeyedRow& entry : rows) {
    const double* x = block.row(entry.row).data();
    double key = entry.key;
    for (Index j = 0; j < block.cols(); ++j) key += (x[j] - low[j]) * direction[j];
    entry.key = key;
  }
}

int compare_rows(std::initializer_list<const MatrixView*> blocks, Index a, Index b) {
  for (const MatrixView* block : blocks) {
    for (Index j = 0; j < block->cols(); ++j) {
      if ((*block)(a, j) != (*block)(b, j)) return (*block)(a, j) < (*block)(b, j) ? -1 : 1;
    }
  }
  return 0;
}

}  // namespace

DistinctRows distinct_rows(std::initializer_list<const MatrixView*> blocks, const Vector& weights) {
  const double unit = power_of_two_near(weights.maxCoeff());  // it keeps the sums finite
  constexpr double kLightest = 1e-16;  // a lighter row is lost in the rounding of the total
  std::vector<KeyedRow> rows;
  rows.reserve(weights.size());
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] / unit > kLightest) rows.push_back({0, i});
  }
  for (const MatrixView* block : blocks) add_keys(*block, rows);
  checkpoint();
  std::sort(rows.begin(), rows.end(), [&](const KeyedRow& a, const KeyedRow& b) {
    if (a.key != b.key) return a.key < b.key;
    const int order = compare_rows(blocks, a.row, b.row);
    return order != 0 ? order < 0 : weights[a.row] < weights[b.row];
  });

  Selection distinct{{}, Vector::Zero(size_of(rows))};
  distinct.rows.reserve(rows.size());
  std::vector<Index> originals(weights.size(), DistinctRows::kNone);
  Index count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rows[i].key != rows[i - 1].key ||
        compare_rows(blocks, rows[i].row, rows[i - 1].row) != 0) {
      distinct.rows.push_back(rows[i].row);
      ++count;
    }
    distinct.weights[count - 1] += weights[rows[i].row] / unit;
    originals[rows[i].row] = distinct.rows.back();
  }
  distinct.weights.conservativeResize(count);
  return {std::move(distinct), std::move(originals)};
}

}  // namespace localdr::curves
