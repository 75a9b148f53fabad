#pragma once

#include "models/latent_model.hpp"
#include "models/pls_direction.hpp"

namespace localdr {

/// PLS from second moments (Dayal and MacGregor's kernel algorithm). The caller supplies products
/// with Cxx, so it may store that matrix or batch the products of many fits:
///
///     pls.start(...);
///     while (pls.propose()) pls.accept(Cxx * pls.rotation());
///
/// Moments square the condition number, so a fit says when it can no longer be trusted.
class MomentPls {
 public:
  /// What rounding depends on.
  struct Precision {
    /// The mean square of the rows from which the products come.
    double mean_square;
    /// No error in a row is longer.
    double rounding;
    /// Whether a product is Xᵀ(X r), rather than one with a stored Cxx.
    bool from_rows;
  };

  /// `cross` is Cyx, one row an output, and `output_variance` the trace of Cyy.
  void start(const Table& cross, double output_variance, Index components, Precision precision);
  /// Finds the next component's rotation. False once the fit has ended.
  bool propose();
  const double* rotation() const { return model_.rotations.data(model_.count() - 1); }
  /// Completes the proposed component from the padded product Cxx · rotation, or ends the fit.
  void accept(const double* product);

  bool trusted() const { return trusted_; }
  const LatentModel& model() const { return model_; }

 private:
  bool has_digits(double variance) const;

  LatentModel model_;
  PlsDirection direction_;
  Table cross_;
  Table overlaps_;
  double covariance_ = 0;
  double output_variance_ = 0;
  Index components_ = 0;
  Precision precision_{};
  bool ended_ = false;
  bool trusted_ = true;
};

}  // namespace localdr
