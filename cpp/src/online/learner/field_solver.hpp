#pragma once

#include "online/learner/field.hpp"

namespace localdr::online {

/// Fits a field's linear models to its moments. It allocates only when it is constructed.
class FieldSolver {
 public:
  FieldSolver(Index inputs, Index outputs);

  /// Regresses what the slopes `prior` leave unexplained, so that in directions where the field has
  /// seen little it follows the coarser levels, and not zero.
  void solve(Field& field, const Table& prior, const Scales& scales);

 private:
  void standardize(const Moments& moments, const Table& prior, const Scales& scales);
  void fit_one_component(Field& field);

  Table scatter_;
  /// Of its Cholesky factor.
  Table inverse_;
  Table cross_;
  Table products_;
};

}  // namespace localdr::online
