#include "support/validation.hpp"

#include <cmath>
#include <limits>

namespace localdr {
namespace {

void require_within(const MatrixView& values, double limit, const char* name, Gaps gaps) {
  for (Index i = 0; i < values.rows(); ++i) {
    // NaN and infinity carry through a sum, so most rows need no look at single values.
    if (values.row(i).cwiseAbs().sum() <= limit) continue;
    for (Index j = 0; j < values.cols(); ++j) {
      const double value = values(i, j);
      if (gaps == Gaps::kAllowed && std::isnan(value)) continue;
      require(std::isfinite(value), name, " contains ", std::isnan(value) ? "NaN" : "infinity",
              " at row ", i, ", column ", j);
      require(std::abs(value) <= limit, name, " contains ", value, " at row ", i, ", column ", j,
              "; the largest magnitude allowed is ", limit);
    }
  }
}

}  // namespace

void require_finite(const MatrixView& values, const char* name) {
  require_within(values, std::numeric_limits<double>::max(), name, Gaps::kRefused);
}

void require_training_data(const MatrixView& values, const char* name, Gaps gaps) {
  require(values.size() > 0, name, " must have at least one row and one column, got ",
          values.rows(), " by ", values.cols());
  require_within(values, kLargestValue, name, gaps);
}

void require_same_rows(const MatrixView& x, const MatrixView& y) {
  require(x.rows() == y.rows(), "X and y must have the same number of rows, got ", x.rows(),
          " and ", y.rows());
}

void require_queries(const MatrixView& values, Index cols, const char* name, Gaps gaps) {
  require(values.rows() > 0, name, " must have at least one row");
  require(values.cols() == cols, name, " must have ", cols, " columns, got ", values.cols());
  require_within(values, std::numeric_limits<double>::max(), name, gaps);
}

Vector checked_weights(const VectorView& weights, Index rows, const char* name) {
  if (weights.size() == 0) return Vector::Ones(rows);
  require(weights.size() == rows, name, " must have one entry for each of the ", rows,
          " rows, got ", weights.size());
  for (Index i = 0; i < rows; ++i) {
    require(std::isfinite(weights[i]), name, " contains ",
            std::isnan(weights[i]) ? "NaN" : "infinity", " at row ", i);
    require(weights[i] >= 0, name, " must not be negative, got ", weights[i], " at row ", i);
  }
  require(weights.maxCoeff() > 0, name,
          " must not be all zero: at least one weight must be positive");
  return weights;
}

}  // namespace localdr
