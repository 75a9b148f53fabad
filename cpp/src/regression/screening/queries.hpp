#pragma once

#include <vector>

#include "localdr/diagnostics.hpp"
#include "regression/diagnostics/extent.hpp"
#include "regression/screening/input_model.hpp"

namespace localdr {

/// Queries in which wrong readings have become gaps, and the gaps have been filled. Each row is
/// judged by itself. It copies them only if it must.
class ScreenedQueries {
 public:
  /// `given` must outlive it. `inputs` may be null if there are no gaps and it does not screen.
  ScreenedQueries(Job& job, const MatrixView& given, const InputModel* inputs, const Extent& extent,
                  bool screens);

  MatrixView rows() const { return filled_.rows() > 0 ? MatrixView(filled_) : given_; }

  /// Each row's missing columns. It is empty if no row has any.
  std::vector<std::vector<Index>> gaps;
  std::vector<Outlier> repairs;
  /// The rows that are still far outside the training rows.
  Index far_rows = 0;

 private:
  const MatrixView& given_;
  Matrix filled_;
};

}  // namespace localdr
