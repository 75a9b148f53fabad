#include "curves/rows/arguments.hpp"

#include <cmath>

#include "curves/geometry/smoother.hpp"
#include "support/validation.hpp"

namespace localdr::curves {

void validate_iteration(std::optional<double> df, Index max_iter, double tol) {
  if (df)
    require(*df >= kStraightDf && *df <= kMostDf, "df must be from 2 to ", kMostDf, ", got ", *df);
  require(max_iter >= 1, "max_iter must be at least 1, got ", max_iter);
  require(tol >= 0 && std::isfinite(tol), "tol must be finite and not negative, got ", tol);
}

void require_rows_for_curve(const MatrixView& x) {
  require_training_data(x, "X");
  require(x.rows() > 1, "a curve needs at least 2 rows, but X has 1 sample");
}

std::optional<Matrix> checked_start(std::optional<Matrix> start, Index cols) {
  if (!start) return start;
  if (start->cols() == 1 && cols > 1) start->transposeInPlace();
  require(start->rows() > 0, "start has no rows");
  require_queries(*start, cols, "start");
  return start;
}

std::optional<Table> enter_start(const std::optional<Matrix>& start, const Frame& frame) {
  if (!start) return std::nullopt;
  return frame.enter(*start, 0, start->rows(), "start");
}

}  // namespace localdr::curves
