#pragma once

#include "linalg/symmetric_eigen.hpp"
#include "models/deflation.hpp"
#include "models/method.hpp"

namespace localdr {

/// The leading principal components of weighted, centred rows, nearly as accurate as from an SVD.
///
/// XᵀX or XXᵀ, whichever is smaller, resolves only the larger eigenvalues. So it takes those
/// components out of X and starts again on what is left.
class PrincipalComponents {
 public:
  /// Overwrites `x` and `y`. The arguments are those of `Deflation::start`.
  void extract(Table& x, Table& y, const double* rounding, Index inputs, double input_variance,
               ComponentLimit limit, LatentModel& model);

 private:
  void find_directions(const Table& x, const double* rounding, Index count);

  Deflation data_;
  Table products_;
  SymmetricEigen eigen_;
  Table directions_;
  Table varying_;
};

}  // namespace localdr
