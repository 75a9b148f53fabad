#pragma once

#include "models/method.hpp"

namespace localdr {

/// The steps that take one component out of weighted, centred data, whatever chose its direction.
/// Working on the deflated rows themselves, never on XᵀX, keeps the digits that QR would.
class Deflation {
 public:
  /// `rounding` has each column's rounding error. Shares of variance are over the first `inputs`
  /// columns. `y` has one row an output, or none.
  void start(Table& x, Table& y, const double* rounding, Index inputs, double input_variance,
             LatentModel& model);

  /// Whether the rows or columns are used up.
  bool exhausted() const;

  /// YᵀX, of what is left of both.
  const Table& cross();
  /// s = X u, which begins a component. False, with no component begun, if s is rounding error.
  bool project(const double* direction);
  /// sᵀs
  double score_variance() const { return model_->score_variances.back(); }

  /// b = sᵀy / sᵀs and p = Xᵀs / sᵀs
  void regress_on_score();

  /// y ← y − b s and X ← X − s pᵀ. The rows of X change when the next `project` reads them.
  void subtract_component();

  /// All three steps for several directions, as matrix products. Their scores must be nearly
  /// uncorrelated and within a few digits of each other in size. Stops at the limit, and returns
  /// whether to go on; X and y are deflated only then.
  bool extract_together(const Table& directions, ComponentLimit limit);

 private:
  bool begin_component(const double* direction, double score_variance);
  bool is_new_direction() const;
  bool stands_above_rounding() const;
  void finish_component();

  Table* x_ = nullptr;
  Table* y_ = nullptr;
  LatentModel* model_ = nullptr;
  const double* rounding_ = nullptr;
  double total_rounding_ = 0;
  Index inputs_ = 0;
  double input_variance_ = 0;
  Table score_;
  // The outputs above the last score, and the products of those rows with X.
  Table sides_;
  Table products_;
  Table cross_;
  Table loadings_;
};

}  // namespace localdr
